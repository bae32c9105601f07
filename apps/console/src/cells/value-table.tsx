import { isJsonObject, type JsonObject, scalarText } from '@bx/contract';
import type { ReactNode } from 'react';
import { ResultTable } from './result-table.js';

export function isRows(value: unknown): value is JsonObject[] {
  return Array.isArray(value) && value.length > 0 && value.every(isJsonObject);
}

interface Props {
  rows: JsonObject[];
  /** Their order, where the rows' own keys have lost it. */
  columns?: string[];
  mark?: string;
}

/** A value that is a list of records. */
export function ValueTable({ rows, columns = [], mark }: Props): ReactNode {
  const names = [...new Set([...columns, ...rows.flatMap((row) => Object.keys(row))])];
  const cellsOf = (row: JsonObject): string[] =>
    names.map((name) => scalarText((Object.hasOwn(row, name) ? row[name] : null) ?? ''));
  return <ResultTable names={names} rows={rows} cellsOf={cellsOf} mark={mark} />;
}
