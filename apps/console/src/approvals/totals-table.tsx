import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { CellPart } from '../cells/cell-part.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { revealHidden } from '../ui/reveal-hidden.js';
import { Mono } from '../ui/text.js';
import classes from './change-list.module.css';
import type { Total } from './totals.js';

const MAX_UNFOLDED = 6;

export function TotalsTable({ totals }: { totals: Total[] }): ReactNode {
  const { t, i18n } = useTranslation();
  if (totals.length === 0) return null;

  // Given text, the formatter keeps every digit.
  const figure = (digits?: string, signDisplay?: 'exceptZero'): string => {
    if (digits === undefined) return '–';
    const minimumFractionDigits = Math.min(digits.split('.')[1]?.length ?? 0, 100);
    const format = new Intl.NumberFormat(i18n.language, { minimumFractionDigits, signDisplay });
    return format.format(digits as `${number}`);
  };
  const isOneOperation = totals.every(({ operation }) => operation === totals[0]?.operation);
  const columns: Column<Total>[] = [
    {
      title: t('changes.field'),
      cell: ({ operation, name, currency = '' }) => (
        <>
          <Mono>{revealHidden(name)}</Mono> {revealHidden(currency)}
          {!isOneOperation && (
            <Text size="xs" c="dimmed">
              {operation}
            </Text>
          )}
        </>
      ),
    },
    { title: t('changes.before'), isNumber: true, cell: ({ before }) => figure(before) },
    { title: t('changes.after'), isNumber: true, cell: ({ after }) => figure(after) },
    {
      title: t('changes.difference'),
      isNumber: true,
      cell: (one) => figure(one.difference, 'exceptZero'),
    },
    { title: t('changes.title'), isNumber: true, cell: ({ writes }) => figure(String(writes)) },
  ];
  return (
    <div className={classes.totals}>
      <CellPart title={t('changes.totals')} isFolded={totals.length > MAX_UNFOLDED}>
        <DataTable
          label={t('changes.totals')}
          rows={totals}
          columns={columns}
          maxHeight={280}
          isDense
        />
      </CellPart>
    </div>
  );
}
