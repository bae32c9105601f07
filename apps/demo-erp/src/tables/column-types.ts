import { CsvRefusal } from './csv-refusal.js';
import type { TextColumn } from './layout.js';
import type { Notation } from './notation.js';
import { DECIMAL_POINT } from './number-notations.js';
import { type Reading, readingsOf } from './readings.js';
import type { Row } from './rows.js';

export type ColumnType = 'integer' | 'number' | 'date' | 'datetime' | 'text';

export interface Column {
  name: string;
  type: ColumnType;
  /** Numbers stay text too, so that no digit is lost. */
  values: (string | null)[];
}

export function inferTypes(columns: TextColumn[], records: Row[], separator?: string): Column[] {
  const candidates = columns.map((column) => ({ ...column, readings: readingsOf(column.cells) }));

  // A column that only one notation fits shows how the whole file is written.
  const proven = new Set(
    candidates.flatMap(({ readings }) =>
      readings.length === 1 ? readings.map(({ notation }) => notation) : [],
    ),
  );

  return candidates.map(({ name, cells, readings: [first, second] }) => {
    if (!first) return { name, type: 'text', values: cells.map((cell) => cell || null) };

    const doubt = second ? first.values.findIndex((value, at) => value !== second.values[at]) : -1;
    if (!second || doubt < 0) return typed(name, first);

    const settled = settle([first, second], proven, cells, separator);
    if (settled) return typed(name, settled);

    const [one, other] = [first, second].map(
      ({ notation, values }) => `${values[doubt]} with ${notation.name}`,
    );
    const fix = first.notation.kind === 'date' ? 'YYYY-MM-DD' : 'plain numbers, comma-separated';
    throw new CsvRefusal(
      records[doubt]?.line ?? 1,
      `"${cells[doubt]}" in column "${name}" is ${one}, or ${other}. Save it as ${fix}.`,
    );
  });
}

function settle(
  readings: Reading[],
  proven: Set<Notation>,
  cells: string[],
  separator?: string,
): Reading | undefined {
  const supported = readings.filter(({ notation }) => proven.has(notation));
  if (supported.length === 1) return supported[0];

  // Spreadsheets that group thousands with points never separate cells with commas.
  const plain = (separator ?? ',') === ',' && !cells.some((cell) => cell.includes(','));
  return plain ? readings.find(({ notation }) => notation === DECIMAL_POINT) : undefined;
}

function typed(name: string, { notation, values }: Reading): Column {
  const anyHas = (mark: RegExp) => values.some((value) => value !== null && mark.test(value));

  if (notation.kind === 'date') return { name, type: anyHas(/T/) ? 'datetime' : 'date', values };
  return { name, type: anyHas(/[.e]/i) ? 'number' : 'integer', values };
}
