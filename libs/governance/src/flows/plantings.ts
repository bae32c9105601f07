import type { WriteRequest } from '@bx/journal';
import { plainName } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import * as plantedValues from '../tables/planted-values.js';
import { keyOf, wordKeysIn } from './spelling.js';

export type Planting = plantedValues.Planting;

/** What writes have stored of untrusted text, so that reading it back does not make it trusted. */
export class Plantings {
  /** What a rehearsal's writes would have planted, or with null, lifted. */
  private readonly assumed = new Map<string, Planting | null>();

  constructor(private readonly sql: Sql) {}

  /**
   * For a whole value, wherever it turns up. A word of a longer text counts only in a field of the
   * same name, or every address that a message mentions would be in doubt everywhere.
   */
  markOf(key: string, field?: string): string {
    const scope = field === undefined ? '' : `in ${plainName(field.split('.').at(-1) ?? '')}`;
    return this.sql.sealer.hash(`planted ${scope}\n${key}`).slice(0, 32);
  }

  /** Those for storing a text, less what is `isClean`. */
  marksOf(text: string, field: string, isClean: (key: string) => boolean): string[] {
    if (isClean(keyOf(text))) return [];
    const words = wordKeysIn(text).filter((key) => !isClean(key));
    return [this.markOf(keyOf(text)), ...words.map((key) => this.markOf(key, field))];
  }

  async among(marks: string[]): Promise<Map<string, Planting>> {
    const stored = await plantedValues.find(this.sql, marks);
    const found = new Map(stored.map((planting) => [planting.mark, planting]));
    for (const mark of marks) {
      const assumed = this.assumed.get(mark);
      if (assumed) found.set(mark, assumed);
      else if (assumed === null) found.delete(mark);
    }
    return found;
  }

  assume(write: Omit<Planting, 'mark'>, { plants = [], lifts = [] }: WriteRequest): void {
    for (const mark of lifts) this.assumed.set(mark, null);
    for (const mark of plants) this.assumed.set(mark, { ...write, mark });
  }
}
