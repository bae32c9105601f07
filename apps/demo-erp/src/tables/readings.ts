import { DAY_FIRST, MONTH_FIRST, MONTH_NAMED, YEAR_FIRST } from './date-notations.js';
import type { Notation } from './notation.js';
import { DECIMAL_COMMA, DECIMAL_POINT } from './number-notations.js';

const NOTATIONS = [DECIMAL_POINT, DECIMAL_COMMA, YEAR_FIRST, DAY_FIRST, MONTH_FIRST, MONTH_NAMED];
const PLAIN_INTEGER = /^-?(?:0|[1-9]\d*)$/;

/** A column's cells under one notation, with null for the empty ones. */
export interface Reading {
  notation: Notation;
  values: (string | null)[];
}

/** Every notation that fits all the cells. None fits a column that is empty throughout. */
export function readingsOf(cells: string[]): Reading[] {
  if (cells.every((cell) => cell === '')) return [];

  // Most columns are ids and counts, which read the same either way and need no rewriting.
  if (cells.every((cell) => cell === '' || PLAIN_INTEGER.test(cell))) {
    const values = cells.map((cell) => cell || null);
    return [DECIMAL_POINT, DECIMAL_COMMA].map((notation) => ({ notation, values }));
  }

  // Dates and amounts repeat, so each spelling is read only once.
  const spellings = new Set(cells);
  spellings.delete('');

  return NOTATIONS.flatMap((notation) => {
    const meanings = new Map<string, string>();
    for (const spelling of spellings) {
      const meaning = notation.read(spelling);
      if (meaning === undefined) return [];
      meanings.set(spelling, meaning);
    }
    return [{ notation, values: cells.map((cell) => meanings.get(cell) ?? null) }];
  });
}
