import { type Json, scalarText, type WriteFailure } from '@bx/contract';
import { Checkbox, Group, Text, VisuallyHidden } from '@mantine/core';
import { IconArrowRight } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useTerm } from '../locale/use-term.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { ServerWords } from '../ui/server-words.js';
import { Status, Tag } from '../ui/status.js';
import classes from './change-list.module.css';
import { type Comparison, type FieldChange, isLeftOut } from './compare-change.js';
import { DoubtNote } from './doubt-note.js';
import type { Oddity } from './outliers.js';

/** The writes, by `callId`, that the viewer means to strike out. */
export interface Striking {
  chosen: ReadonlySet<string>;
  choose: (callIds: ReadonlySet<string>) => void;
}

interface Props {
  write: Comparison;
  oddities?: Oddity[];
  striking?: Striking;
}

export function WriteRow({ write, oddities = [], striking }: Props): ReactNode {
  const { change, number, kind, rest, fields } = write;
  const { t } = useTranslation();
  const isChosen = !!striking?.chosen.has(change.callId);
  const note = change.outOfScope
    ? 'outOfScope'
    : change.isRead
      ? 'isRead'
      : kind === 'blind'
        ? 'blind'
        : fields.length === 0 && 'same';

  return (
    <li className={classes.write} data-struck={isLeftOut(change) || isChosen || undefined}>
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
            {change.irreversible && !isLeftOut(change) && (
              <Tag color="yellow">{t('changes.irreversible')}</Tag>
            )}
            {change.struck && <Tag color="red">{t('changes.struck')}</Tag>}
            {change.status !== 'pending' && !change.struck && (
              <Status of={change.status === 'sending' ? 'unanswered' : change.status} />
            )}
          </Group>
          {striking && !change.struck && change.status === 'pending' && (
            <Checkbox
              size="xs"
              mt={6}
              label={t('changes.strike', { number })}
              checked={isChosen}
              onChange={() =>
                striking.choose(striking.chosen.symmetricDifference(new Set([change.callId])))
              }
            />
          )}
        </div>
      </div>
      <div>
        {change.doubts?.map((doubt, place) => (
          <DoubtNote key={place} doubt={doubt} />
        ))}
        {fields.map((field) => (
          <Field key={field.name} {...field} />
        ))}
        {note && <Text c="dimmed">{t(`changes.${note}`)}</Text>}
        {oddities.map(({ kind: how, name }) => (
          <div key={name} className={classes.remark} data-tone="odd">
            {t(`changes.odd.${how}`, { name: revealHidden(name) })}
          </div>
        ))}
        {change.failure && <Failure {...change.failure} />}
      </div>
    </li>
  );
}

function Failure({ code, message, status }: WriteFailure): ReactNode {
  const { t } = useTranslation();
  const term = useTerm('errors');
  const isOwnCause = code !== 'other_write_failed' && code !== 'not_reached';
  if (!isOwnCause) return <Text c="dimmed">{t(`changes.failure.${code}`)}</Text>;
  return (
    <div className={classes.remark} data-tone="failed">
      <b>
        {term(code) ?? code}
        {status && ` (HTTP ${status})`}
      </b>
      {/* What bx says of a stale record is advice for the code. */}
      {message && code !== 'stale' && <ServerWords>{message}</ServerWords>}
    </div>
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
