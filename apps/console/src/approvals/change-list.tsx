import { type Json, type ReviewedChange, scalarText } from '@bx/contract';
import { Checkbox, Chip, Group, Pagination, Text, TextInput, VisuallyHidden } from '@mantine/core';
import { IconArrowRight, IconSearch } from '@tabler/icons-react';
import { type ReactNode, useMemo, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Toolbar } from '../ui/panel.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { Status, Tag } from '../ui/status.js';
import classes from './change-list.module.css';
import { compareChange, type Comparison, countFields, type FieldChange } from './compare-change.js';

const PAGE_SIZE = 25;
const MAX_WITHOUT_FILTERS = 5;

interface Facet {
  label: string;
  writes: number;
  matches: (comparison: Comparison) => boolean;
}

/** The writes, by `callId`, that the viewer means to strike out. */
interface Striking {
  chosen: ReadonlySet<string>;
  toggle: (callId: string) => void;
}

/** Writes with their before and after, from one to many hundreds. */
export function ChangeList({
  changes,
  striking,
}: {
  changes: ReviewedChange[];
  striking?: Striking;
}): ReactNode {
  const { t } = useTranslation();
  const all = useMemo(() => changes.map(compareChange), [changes]);
  const [view, setView] = useState({ search: '', facet: '', page: 1 });
  const top = useRef<HTMLDivElement>(null);

  const facets = facetsOf(all);
  const facet = facets.find(({ label }) => label === view.facet);
  const search = view.search.trim().toLowerCase();
  const found = all.filter(
    (one) => (facet?.matches(one) ?? true) && (!search || textOf(one).includes(search)),
  );
  const pages = Math.ceil(found.length / PAGE_SIZE);
  const page = Math.max(Math.min(view.page, pages), 1);
  const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);

  return (
    <div ref={top} className={classes.changes}>
      {all.length > MAX_WITHOUT_FILTERS && (
        <Toolbar>
          <Group gap={6} flex="3 1 16rem" mih={30} role="group" aria-label={t('changes.summary')}>
            {facets.map(({ label, writes }) => (
              <Chip
                key={label}
                size="xs"
                radius="sm"
                checked={label === view.facet}
                onChange={(isOn) => setView({ ...view, facet: isOn ? label : '', page: 1 })}
              >
                {revealHidden(label)} × {writes}
              </Chip>
            ))}
          </Group>
          <TextInput
            type="search"
            size="xs"
            flex="1 1 12rem"
            leftSection={<IconSearch size={14} />}
            aria-label={t('changes.search')}
            placeholder={t('changes.search')}
            value={view.search}
            onChange={({ target }) => setView({ ...view, search: target.value, page: 1 })}
          />
        </Toolbar>
      )}
      {shown.some(({ fields }) => fields.length > 0) && (
        <div className={classes.head} aria-hidden>
          <span>{t('changes.record')}</span>
          <div className={classes.field}>
            <span>{t('changes.field')}</span>
            <span>{t('changes.before')}</span>
            <span />
            <span>{t('changes.after')}</span>
          </div>
        </div>
      )}
      <ol aria-label={t('changes.title')}>
        {shown.map((comparison) => (
          <Write key={comparison.number} {...comparison} striking={striking} />
        ))}
      </ol>
      {shown.length < all.length && (
        <Group justify="space-between" px="md" py="sm" className={classes.foot}>
          <Text c="dimmed" role="status">
            {t('changes.showing', { shown: shown.length, found: found.length, all: all.length })}
          </Text>
          <Pagination
            size="sm"
            hideWithOnePage
            total={pages}
            value={page}
            getControlProps={(control) => ({ 'aria-label': t(`changes.pages.${control}`) })}
            onChange={(next) => {
              setView({ ...view, page: next });
              top.current?.scrollIntoView();
            }}
          />
        </Group>
      )}
    </div>
  );
}

function facetsOf(all: Comparison[]): Facet[] {
  const operations = [...Map.groupBy(all, ({ change }) => change.operation)];
  return [
    ...operations.map<Facet>(([label, { length }]) => ({
      label,
      writes: length,
      matches: ({ change }) => change.operation === label,
    })),
    ...countFields(all).map<Facet>(([label, writes]) => ({
      label,
      writes,
      matches: ({ kind, fields }) => kind !== 'delete' && fields.some(({ name }) => name === label),
    })),
  ];
}

function textOf({ change, rest, fields }: Comparison): string {
  const values = fields.flatMap(({ name, before, after }) => [name, before ?? '', after ?? '']);
  return [change.operation, ...rest.flat(), ...values].map(scalarText).join('\n').toLowerCase();
}

function Write({
  change,
  number,
  kind,
  rest,
  fields,
  striking,
}: Comparison & { striking?: Striking }): ReactNode {
  const { t } = useTranslation();
  const isChosen = !!striking?.chosen.has(change.callId);
  const note = change.outOfScope
    ? 'outOfScope'
    : kind === 'blind'
      ? 'blind'
      : fields.length === 0 && 'same';

  return (
    <li className={classes.write} data-struck={change.struck || isChosen || undefined}>
      <div className={classes.record}>
        <span className={classes.number}>{number}</span>
        <div>
          <code className={classes.operation}>{change.operation}</code>
          {rest.map(([name, value]) => (
            <div key={name}>
              <code>{revealHidden(name)}</code> = <Value of={value} />
            </div>
          ))}
          <Group gap={4}>
            {kind === 'delete' && <Tag color="red">{t('changes.deletes')}</Tag>}
            {change.irreversible && change.status === 'pending' && (
              <Tag color="orange">{t('changes.irreversible')}</Tag>
            )}
            {change.struck && <Tag color="red">{t('changes.struck')}</Tag>}
            {change.status !== 'pending' && (
              <Status of={change.status === 'sending' ? 'unanswered' : change.status} />
            )}
          </Group>
          {striking && !change.struck && change.status === 'pending' && (
            <Checkbox
              size="xs"
              mt={6}
              label={t('changes.strike', { number })}
              checked={isChosen}
              onChange={() => striking.toggle(change.callId)}
            />
          )}
        </div>
      </div>
      <div>
        {fields.map((field) => (
          <Field key={field.name} {...field} />
        ))}
        {note && <Text c="dimmed">{t(`changes.${note}`)}</Text>}
      </div>
    </li>
  );
}

function Field({ name, before, after, isHidden }: FieldChange): ReactNode {
  const { t } = useTranslation();
  // The text "5" and the number 5 would otherwise look like no change at all.
  const needsQuotes =
    typeof before !== typeof after && scalarText(before ?? null) === scalarText(after ?? null);

  return (
    <div className={classes.field}>
      <span>
        <code>{revealHidden(name)}</code>{' '}
        {isHidden && <Tag color="yellow">{t('changes.hidden')}</Tag>}
      </span>
      <span>
        <VisuallyHidden>{t('changes.before')} </VisuallyHidden>
        {before === undefined ? (
          '–'
        ) : (
          <del>
            <Value of={before} isQuoted={needsQuotes} />
          </del>
        )}
      </span>
      <IconArrowRight size={14} />
      <span>
        <VisuallyHidden>{t('changes.after')} </VisuallyHidden>
        {after === undefined ? (
          '–'
        ) : (
          <ins>
            <Value of={after} isQuoted={needsQuotes} />
          </ins>
        )}
      </span>
    </div>
  );
}

function Value({ of, isQuoted }: { of: Json; isQuoted?: boolean }): ReactNode {
  const isPlain = typeof of === 'string' && of !== '' && of === of.trim() && !isQuoted;
  return <bdi>{revealHidden(isPlain ? of : JSON.stringify(of))}</bdi>;
}
