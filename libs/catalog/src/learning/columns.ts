import { isJsonObject, isRawNumber, type Json, type JsonObject } from '@bx/contract';

const MAX_DEPTH = 4;
export const MAX_COLUMNS = 300;
const MAX_RECORDS = 100;

/** One field, with its value in each record that has it. The result itself has an empty path. */
export interface Column {
  path: string[];
  values: Json[];
}

/** Chooses which keys of a column's records become columns themselves. */
export type KeyChoice = (records: JsonObject[], of: Column) => string[];

const everyKey: KeyChoice = (records) => [...new Set(records.flatMap(Object.keys))];

/** A reply's columns, outermost first. */
export function columnsOf(reply: Json, keysOf = everyKey): Column[] {
  const columns: Column[] = [{ path: [], values: [reply] }];
  for (const column of columns) {
    const { path, values } = column;
    if (path.length === MAX_DEPTH) break;
    const records = (values as unknown[]).flat().slice(0, MAX_RECORDS).filter(isJsonObject);
    for (const name of keysOf(records, column).slice(0, MAX_COLUMNS - columns.length)) {
      const own = records.filter((record) => Object.hasOwn(record, name));
      columns.push({ path: [...path, name], values: own.map((record) => record[name] ?? null) });
    }
  }
  return columns;
}

/** As `Field.type` writes it. */
export function typeOf(value: Json): string {
  if (value === null) return 'None';
  if (Array.isArray(value)) {
    const item = value.find((one) => one !== null);
    return item === undefined || Array.isArray(item) ? 'list' : `list[${typeOf(item)}]`;
  }
  if (isRawNumber(value)) return /^-?\d+$/.test(value.rawJSON) ? 'int' : 'Decimal';
  if (typeof value === 'number') return Number.isInteger(value) ? 'int' : 'float';
  if (typeof value === 'object') return 'dict';
  return typeof value === 'string' ? 'str' : 'bool';
}
