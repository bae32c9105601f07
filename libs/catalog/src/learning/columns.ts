import { isJsonObject, isRawNumber, type Json, type JsonObject } from '@bx/json';

const MAX_DEPTH = 3;
const MAX_COLUMNS = 300;
const MAX_RECORDS = 100;
/** Up to three words, with no run of digits such as an id, a date or an account has. */
const FIELD_NAME = /^(?!.*\d{3})(?=.{1,60}$)[\p{L}_][\p{L}\p{N}_-]*( [\p{L}\p{N}_()%/-]+){0,2}$/u;
const NAMES_A_RECORD = /^(?i:id|uuid|name|code|number|key)$|_id$|\p{Ll}I[dD]$/u;

/** One field, with its value in each record that has it. The result itself has an empty path. */
export interface Column {
  path: string[];
  values: Json[];
}

/** A reply's fields, outermost first. */
export function columnsOf(reply: Json): Column[] {
  const columns: Column[] = [{ path: [], values: [reply] }];
  for (const { path, values } of columns) {
    if (path.length === MAX_DEPTH || columns.length > MAX_COLUMNS) break;
    const records = (values as unknown[]).flat().slice(0, MAX_RECORDS).filter(isJsonObject);
    for (const name of fieldNames(records, path.length === 0)) {
      const own = records.filter((record) => Object.hasOwn(record, name));
      columns.push({ path: [...path, name], values: own.map((record) => record[name] ?? null) });
    }
  }
  return columns.slice(0, MAX_COLUMNS);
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

/**
 * In `{ "Acme": 100, "Globex": 250 }` the keys are data. So a key counts as a field only on
 * evidence: most records have it, or the one record that there is looks like a record.
 */
function fieldNames(records: JsonObject[], areOutermost: boolean): string[] {
  const counts = new Map<string, number>();
  for (const record of records) {
    for (const key of Object.keys(record)) counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const least = records.length > 1 ? Math.max(2, records.length / 2) : 1;
  const names = [...counts.keys()].filter((key) => counts.get(key)! >= least);
  const areRows = areOutermost && records.length > 1;
  const hasId = names.some((name) => NAMES_A_RECORD.test(name));
  if (!areRows && !hasId && mayBeAMap(records, names)) return [];
  return names.filter((name) => FIELD_NAME.test(name) && (least > 1 || !name.includes(' ')));
}

function mayBeAMap([first = {}, another]: JsonObject[], names: string[]): boolean {
  const values = Object.values(first).filter((value) => value !== null);
  const kinds = new Set(
    values.map((value) => typeOf(value).replace(/int|float|Decimal/, 'number')),
  );
  // Many a record holds only text, such as an address.
  if (another) return kinds.size === 1 && !kinds.has('str');
  return kinds.size < 2 || names.some((name) => !/^\p{Ll}/u.test(name));
}
