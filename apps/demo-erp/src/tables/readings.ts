import { type Notation, NOTATIONS } from './notations.js';

/** A column's cells under one notation, with null for the empty ones. */
export interface Reading {
  notation: Notation;
  values: (string | null)[];
}

/** Every notation that fits all the cells. None fits a column that is empty throughout. */
export function readingsOf(cells: string[]): Reading[] {
  // Dates and amounts repeat, so each spelling is read only once.
  const spellings = new Set(cells);
  spellings.delete('');
  if (spellings.size === 0) return [];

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
