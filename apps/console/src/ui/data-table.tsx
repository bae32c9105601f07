import { Table } from '@mantine/core';
import type { ReactNode } from 'react';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  isNumber?: boolean;
  /** Takes the room that the others leave. */
  grows?: boolean;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  maxHeight?: number;
  /** Only as wide and as tall as its content needs. */
  isDense?: boolean;
}

export function DataTable<Row>({
  label,
  rows,
  columns,
  maxHeight,
  isDense,
}: Props<Row>): ReactNode {
  const align = ({ isNumber }: Column<Row>): 'right' | undefined =>
    isNumber ? 'right' : undefined;
  return (
    // It can scroll, so the keyboard must be able to reach it.
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      style={{ overflow: 'auto', maxHeight, position: 'relative', outlineOffset: -2 }}
    >
      <Table {...(isDense && DENSE)} highlightOnHover stickyHeader={Boolean(maxHeight)}>
        <Table.Thead>
          <Table.Tr>
            {columns.map((column, place) => (
              <Table.Th key={place} scope="col" ta={align(column)}>
                {column.title}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row, index) => (
            <Table.Tr key={(row as { id?: string }).id ?? index}>
              {columns.map((column, place) => (
                <Table.Td
                  key={place}
                  ta={align(column)}
                  style={column.grows ? GROWING : { whiteSpace: 'nowrap' }}
                >
                  {column.cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </div>
  );
}

const DENSE = { w: 'auto', miw: '40%', verticalSpacing: 5 };
const GROWING = { width: '100%', minWidth: '12rem', overflowWrap: 'anywhere' } as const;
