import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Column, DataTable } from '../ui/data-table.js';
import { Marked } from './marked.js';

const MAX_ROWS = 100;
const MAX_COLUMNS = 40;

interface Props<Row> {
  names: string[];
  rows: Row[];
  cellsOf: (row: Row) => string[];
  mark?: string;
}

/** The top left of a table that a cell made, with a word on what is left out. */
export function ResultTable<Row>({ names, rows, cellsOf, mark }: Props<Row>): ReactNode {
  const { t } = useTranslation();
  const shown = rows.slice(0, MAX_ROWS).map(cellsOf);
  const columns = names.slice(0, MAX_COLUMNS).map<Column<string[]>>((title, place) => ({
    title,
    isNumber: shown.every((row) => /^(-?\d[\d.eE+-]*)?$/.test(row[place] ?? '')),
    cell: (row) => <Marked text={row[place] ?? ''} mark={mark} />,
  }));
  const size = { rows: rows.length, columns: names.length };

  return (
    <>
      <DataTable label={t('cell.table')} rows={shown} columns={columns} maxHeight={360} isDense />
      {(size.rows > shown.length || size.columns > columns.length) && (
        <Text size="xs" c="dimmed" px="md" py="xs">
          {t('cell.tableCut', { ...size, shownRows: shown.length, shownColumns: columns.length })}
        </Text>
      )}
    </>
  );
}
