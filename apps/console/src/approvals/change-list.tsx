import type { ReviewedChange } from '@bx/contract';
import { Checkbox, Group, Pagination, Text } from '@mantine/core';
import { type ReactNode, useMemo, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { ChangeFilters } from './change-filters.js';
import classes from './change-list.module.css';
import { type Comparison, isLeftOut } from './compare-change.js';
import { TotalsTable } from './totals-table.js';
import { totalsOf } from './totals.js';
import { useChangeView } from './use-change-view.js';
import { type Striking, WriteRow } from './write-row.js';

const PAGE_SIZE = 25;
const MAX_WITHOUT_FILTERS = 5;

interface Props {
  changes: ReviewedChange[];
  striking?: Striking;
}

/** Writes with their before and after, from one to many thousands. */
export function ChangeList({ changes, striking }: Props): ReactNode {
  const { t } = useTranslation();
  const view = useChangeView(changes);
  const { found, oddities, choice, choose } = view;
  const top = useRef<HTMLDivElement>(null);

  const chosen = striking?.chosen;
  const totals = useMemo(
    () => totalsOf(found.filter(({ change }) => !isLeftOut(change) && !chosen?.has(change.callId))),
    [found, chosen],
  );
  const pages = Math.ceil(found.length / PAGE_SIZE);
  const page = Math.max(Math.min(choice.page, pages), 1);
  const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);

  return (
    <div className={classes.changes}>
      {changes.length > MAX_WITHOUT_FILTERS && <ChangeFilters view={view} />}
      {changes.length > 1 && <TotalsTable totals={totals} />}
      <div ref={top} className={classes.rows}>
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
          {shown.map((write) => (
            <WriteRow
              key={write.number}
              write={write}
              oddities={oddities.get(write)}
              striking={striking}
            />
          ))}
        </ol>
      </div>
      {shown.length < changes.length && (
        <Group justify="space-between" px="md" py="sm" className={classes.foot}>
          <Text c="dimmed" role="status">
            {t('changes.showing', {
              shown: shown.length,
              found: found.length,
              all: changes.length,
            })}
          </Text>
          {striking && found.length < changes.length && <StrikeAll writes={found} {...striking} />}
          <Pagination
            size="sm"
            siblings={0}
            hideWithOnePage
            total={pages}
            value={page}
            getControlProps={(control) => ({ 'aria-label': t(`changes.pages.${control}`) })}
            onChange={(next) => {
              choose({ page: next });
              top.current?.scrollIntoView();
            }}
          />
        </Group>
      )}
    </div>
  );
}

function StrikeAll({ writes, chosen, choose }: Striking & { writes: Comparison[] }): ReactNode {
  const { t } = useTranslation();
  const open = writes.filter(({ change }) => change.status === 'pending' && !change.struck);
  const ids = new Set(open.map(({ change }) => change.callId));
  if (ids.size < 2) return null;
  return (
    <Checkbox
      size="xs"
      label={t('changes.strikeFound', { writes: ids.size })}
      checked={ids.isSubsetOf(chosen)}
      onChange={({ target }) => choose(target.checked ? chosen.union(ids) : chosen.difference(ids))}
    />
  );
}
