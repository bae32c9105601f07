import { isJsonObject, type Json, type JsonObject } from '@bx/json';
import { isAboutAPage, ROWS_KEY, wordsOf } from './kinds/vocabulary.js';
import type { Lookout } from './lookout.js';

export interface Envelope {
  key: string;
  content: Json;
  rest: JsonObject;
}

/** Where an object wraps the operation's records, as in `{ d: … }`, if it is no record itself. */
export function envelopeOf(
  value: Json,
  operation: string,
  lookouts: Lookout[],
): Envelope | undefined {
  if (!isJsonObject(value) || lookouts.some(({ test }) => test.recognises(value))) return undefined;
  const keys = Object.keys(value);
  const isLone = keys.length === 1 && /^(d|data|result|value)$/i.test(keys[0] ?? '');
  const key =
    keys.find((one) => lookouts.some((lookout) => lookout.isEnvelope(one))) ??
    (isLone ? keys[0] : keyOfRows(value, operation));
  if (key === undefined) return undefined;
  const { [key]: content = null, ...rest } = value;
  return Array.isArray(content) || isJsonObject(content) ? { key, content, rest } : undefined;
}

/** `list_suppliers` may answer `{ suppliers: […], count: 2 }`, or have its rows under `items`. */
function keyOfRows(object: JsonObject, operation: string): string | undefined {
  const keys = Object.keys(object);
  const key = keys.find((one) => Array.isArray(object[one]));
  if (key === undefined || !keys.every((one) => one === key || isAboutAPage(one))) return undefined;
  const words = wordsOf(operation);
  return ROWS_KEY.test(key) || wordsOf(key).every((word) => words.includes(word)) ? key : undefined;
}
