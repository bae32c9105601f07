// JSON in which numbers keep their digits, both ways.

import { Decimal } from 'decimal.js';
import { invalid } from './errors.js';
import { BxFile } from './file.js';

const MAX_DEPTH = 32;
const DIGITS_A_DOUBLE_HOLDS = 15;

type Reviver = (key: string, value: unknown, context: { source?: string }) => unknown;

// Taken now, since a cell may replace them.
const parse = JSON.parse as (text: string, reviver?: Reviver) => unknown;
const quote = JSON.stringify;

/** How a kind of value is written where it differs from a call's arguments. */
export type Substitute = (value: unknown) => unknown;

/** Text that is already JSON. */
export class Encoded {
  constructor(readonly text: string) {}
}

/** Looking at each number is slow, so it is done only if the text has a long one. */
export function decode(text: string, hasLongNumbers = /[\d.]{16}/.test(text)): unknown {
  if (!hasLongNumbers) return parse(text);
  return parse(text, (_key, value, { source = '' }) =>
    typeof value === 'number' && source.length > DIGITS_A_DOUBLE_HOLDS
      ? exactNumber(value, source)
      : value,
  );
}

/** A number, unless that would change it. */
function exactNumber(number: number, source: string): number | bigint | Decimal {
  if (/^-?\d+$/.test(source)) return Number.isSafeInteger(number) ? number : BigInt(source);
  if (String(number) === source) return number;
  const exact = new Decimal(source);
  return exact.eq(number) || exact.eq(number.toPrecision(17)) ? number : exact;
}

export function encode(given: unknown, substitute?: Substitute, depth = 0): string {
  if (depth > MAX_DEPTH) throw invalid(`The value is circular, or nested over ${MAX_DEPTH} deep`);
  const value = substitute ? substitute(given) : given;
  switch (typeof value) {
    case 'undefined':
      return 'null';
    case 'string':
    case 'boolean':
      return quote(value);
    case 'bigint':
      return String(value);
    case 'number':
      if (Number.isFinite(value)) return quote(value);
      throw invalid(`${value} cannot be sent; pass null for a missing value`);
    case 'object':
      if (value === null) return 'null';
      return encodeObject(value, (item) => encode(item, substitute, depth + 1));
    default:
      throw invalid(`A ${typeof value} cannot be sent`);
  }
}

function encodeObject(value: object, encodeItem: (item: unknown) => string): string {
  if (Array.isArray(value) || value instanceof Set || ArrayBuffer.isView(value)) {
    return `[${Array.from(value as Iterable<unknown>, encodeItem).join(',')}]`;
  }
  if (value instanceof Encoded) return value.text;
  if (value instanceof Decimal) {
    return value.isFinite() ? value.toFixed() : encodeItem(value.toNumber());
  }
  if (value instanceof BxFile) return quote({ $file: value.toWire() });
  if (value instanceof Promise) throw invalid('A promise cannot be sent; await it first');
  if (value instanceof Date && isNaN(value.getTime())) throw invalid('The date is invalid');
  if ('toJSON' in value && typeof value.toJSON === 'function') {
    return encodeItem((value as { toJSON(): unknown }).toJSON());
  }

  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  const members = entries
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => `${quote(String(key))}:${encodeItem(item)}`);
  return `{${members.join(',')}}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}
