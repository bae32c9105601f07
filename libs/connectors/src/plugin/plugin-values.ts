import { types } from 'node:util';
import { isJsonObject, isRawNumber, type Json, type JsonObject, parseJson } from '@bx/contract';
import { Decimal } from 'decimal.js';

/** A copy in which `7.0` and `10.50` are ordinary numbers. One that a double would round stays raw. */
export function withOrdinaryNumbers(args: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, ordinary(value)]));
}

function ordinary(value: Json): Json {
  if (Array.isArray(value)) return value.map(ordinary);
  if (isJsonObject(value)) return withOrdinaryNumbers(value);
  if (!isRawNumber(value)) return value;
  const number = Number(value.rawJSON);
  return new Decimal(value.rawJSON).equals(number) ? number : value;
}

/** A plugin's result as JSON text. Throws for what JSON would silently turn into something else. */
export function textOf(result: unknown): string {
  return JSON.stringify(result ?? null, (key, value: unknown) => {
    if (typeof value === 'bigint') return parseJson(String(value));
    const isLost =
      (typeof value === 'number' && !Number.isFinite(value)) ||
      [types.isMap, types.isSet, types.isPromise, types.isGeneratorObject].some((is) => is(value));
    if (isLost) throw new Error(`${key || 'the result'} has a value that JSON cannot carry`);
    return value;
  });
}
