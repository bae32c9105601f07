import { isRawNumber, type Json, scalarText } from '@bx/contract';
import type { Comparison } from './compare-change.js';

/** One value that a write sets. */
export interface Written {
  write: Comparison;
  before?: Json;
  after: Json;
}

/** What the writes of one operation put in one field. */
export interface Column {
  operation: string;
  name: string;
  values: Written[];
}

const NAMES_A_THING = /(?:^|[_.])(?:id|no|number|code|key)$|[a-z](?:Id|ID|No|Number|Code|Key)$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d(?:$|T)/;
const DAY_MS = 86_400_000;

/** Where no record was read, the arguments are all that is known. Masked values are left out. */
export function columnsOf(writes: Comparison[]): Column[] {
  const columns = new Map<string, Column>();
  for (const write of writes) {
    const { operation } = write.change;
    const hidden = new Set(write.change.hiddenFields);
    const set =
      write.kind === 'blind'
        ? write.rest.map(([name, after]) => ({ name, before: undefined, after }))
        : write.fields;
    for (const { name, before, after } of set) {
      if (after === undefined || hidden.has(name)) continue;
      const key = `${operation} ${name}`;
      const column = columns.get(key) ?? { operation, name, values: [] };
      column.values.push({ write, before, after });
      columns.set(key, column);
    }
  }
  return [...columns.values()];
}

/** The digits of a quantity. Text counts only with a decimal point, since digits alone may be an account. */
export function digitsOf(name: string, value: Json | undefined): string | undefined {
  if (NAMES_A_THING.test(name)) return undefined;
  if (typeof value === 'number' || isRawNumber(value)) return scalarText(value);
  return typeof value === 'string' && /^-?\d+\.\d+$/.test(value) ? value : undefined;
}

/** A quantity, or a date in days, for comparing. NaN for anything else. */
export function magnitudeOf(name: string, value: Json | undefined): number {
  if (typeof value === 'string' && ISO_DATE.test(value)) return Date.parse(value) / DAY_MS;
  return Number(digitsOf(name, value));
}
