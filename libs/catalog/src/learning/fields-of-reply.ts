// In `{ "Acme": 100, "Globex": 250 }` the keys are data, which must never be learned. So a key
// counts as a field only where something shows that its object is a record.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { plain } from '../spelling.js';
import { type Column, columnsOf, typeOf } from './columns.js';

/** With no run of digits, such as an id, a date or an account has. */
const WORD = /^(?!.*\d{3})[\p{L}_][\p{L}\p{N}_-]{0,59}$/u;
const HEADING = /^(?!.*\d{3})(?=.{1,60}$)[\p{L}_][\p{L}\p{N}_-]*( [\p{L}\p{N}_()%/-]+){0,2}$/u;
const ID = /^(?i:id|uuid|name|code|number|key)$|_id$|\p{Ll}I[dD]$/u;
const WRAPPERS = ['d', 'data', 'result', 'response'];

export function fieldsOf(reply: Json, { parameters, returns }: Operation): Column[] {
  const known = [...parameters, ...returns.fields].map(({ name }) => plain(name));
  return columnsOf(reply, (records, { path, values }) => {
    const keys = recurringKeys(records);
    // A table's rows are records, whatever their columns are called.
    const areRows = records.length > 1 && values.some(Array.isArray);
    if (areRows) return keys.filter((key) => HEADING.test(key));

    const words = keys.filter((key) => WORD.test(key));
    const isOutermost = path.length === 0;
    const anchor =
      words.find((key) => ID.test(key) || (isOutermost && known.includes(plain(key)))) ??
      wrapperKey(records[0]) ??
      (haveOneShape(records) ? path.at(-1) : undefined) ??
      (isOutermost && isMixed(records[0]) ? words.find((key) => !isCapitalised(key)) : undefined);
    // A system spells its fields in one style, and a name beside them stands out.
    return words.filter((key) => anchor && isCapitalised(key) === isCapitalised(anchor));
  });
}

/** Those that most of the records have. */
function recurringKeys(records: JsonObject[]): string[] {
  const least = records.length > 1 ? Math.max(2, records.length / 2) : 1;
  const uses = Map.groupBy(records.flatMap(Object.keys), String);
  return [...uses].filter(([, all]) => all.length >= least).map(([key]) => key);
}

/** An envelope holds one list or one usual wrapper, among plain values. */
function wrapperKey(record: JsonObject = {}): string | undefined {
  const [first, second] = Object.entries(record).filter(
    ([, value]) => Array.isArray(value) || isJsonObject(value),
  );
  if (!first || second) return undefined;
  const [key, value] = first;
  return WRAPPERS.includes(key) || (Array.isArray(value) && !isCapitalised(key)) ? key : undefined;
}

/** As the address in each row has. Amounts under the same keys may still be amounts by customer. */
function haveOneShape(records: JsonObject[]): boolean {
  const shapes = new Set(records.map((record) => Object.keys(record).join()));
  const types = Object.values(records[0] ?? {}).map(typeOf);
  return records.length > 1 && shapes.size === 1 && types.includes('str');
}

/** A map's values are all of one kind. */
function isMixed(record: JsonObject = {}): boolean {
  const values = Object.values(record).filter((value) => value !== null);
  return new Set(values.map((value) => typeof value)).size > 1;
}

function isCapitalised(key: string): boolean {
  return /^\p{Lu}/u.test(key);
}
