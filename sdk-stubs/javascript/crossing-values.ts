// Arguments and results between the languages: JSON, with `{"$": [kind, …]}` for all that it lacks.
// sdk-stubs/python/bx/_crossing_values.py is the other half.

import { Decimal } from 'decimal.js';
import { BxError, invalid } from './errors.js';
import { BxFile, fromBase64, toBase64, type WireFile } from './file.js';
import { asTable, recordsOf } from './shared.js';
import { encode, Encoded, isRecord } from './wire.js';

const MAX_CHARS = 16 * 1024 * 1024;
const HAS_ZONE = /[+-]\d\d:\d\d$/;

const parse = JSON.parse;

/** Values that hold less than Python sent, and what that was. Unchanged, they go back as they came. */
const origins = new WeakMap<object, { kind: string; text: string; time?: number }>();

export function pack(value: unknown): string {
  const text = encode(value, substitute);
  if (text.length <= MAX_CHARS) return text;
  throw new BxError('too_large', 'A value that goes to Python may take 16 MB as JSON.');
}

export function unpack(text: string): unknown {
  return text.includes('"$"') ? parse(text, revive) : parse(text);
}

function tagged(...parts: unknown[]): Encoded {
  return new Encoded(`{"$":${encode(parts, substitute)}}`);
}

function substitute(value: unknown): unknown {
  if (typeof value === 'number') {
    // Python would read a large whole number as an integer, with digits that it never had.
    const isPlain = Math.abs(value) <= Number.MAX_SAFE_INTEGER;
    return Object.is(value, -0)
      ? tagged('float', '-0')
      : isPlain
        ? value
        : tagged('float', `${value}`);
  }
  return typeof value === 'object' && value !== null ? substituteObject(value) : value;
}

function substituteObject(value: object): unknown {
  const origin = origins.get(value);
  if (value instanceof Date && !isNaN(+value)) {
    const isUnchanged = origin?.time === +value;
    return isUnchanged ? tagged(origin.kind, origin.text) : tagged('datetime', value.toISOString());
  }
  if (value instanceof Decimal) return tagged('decimal', origin?.text ?? value.toString());
  if (value instanceof ArrayBuffer) return substituteObject(new Uint8Array(value));
  if (value instanceof Uint8Array) return tagged('bytes', toBase64(value));
  if (value instanceof BxFile) return tagged('file', value.toWire());

  const table = asTable(value);
  if (table) return tagged('table', table.columns, table.rows);
  if (value instanceof Map && new Set(Array.from(value.keys(), String)).size < value.size) {
    throw invalid('Keys cross as text, and two of these would be one');
  }
  if (value instanceof Map ? value.has('$') : Object.hasOwn(value, '$')) {
    const members: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
    return tagged(
      'object',
      members.map(([key, item]) => [String(key), item]),
    );
  }
  return value;
}

function revive(_key: string, value: unknown): unknown {
  if (!isRecord(value) || !Array.isArray(value.$)) return value;
  const [kind, first, rows] = value.$ as [string, never, unknown[][]];
  switch (kind) {
    case 'integer':
      return BigInt(first);
    case 'float':
      return Number(first);
    case 'decimal':
      return toDecimal(first);
    case 'bytes':
      return fromBase64(first);
    case 'file':
      return BxFile.fromWire(first as WireFile);
    case 'table':
      return recordsOf(first, rows);
    case 'object':
      return Object.fromEntries(first);
    default:
      return toDate(kind, first);
  }
}

function toDecimal(text: string): Decimal {
  const decimal = new Decimal(text);
  origins.set(decimal, { kind: 'decimal', text });
  // Otherwise `a + b` would join their digits, where amounts from a call would be added.
  const number = decimal.toNumber();
  if (decimal.eq(number)) Object.defineProperty(decimal, 'valueOf', { value: () => number });
  return decimal;
}

/** A Date that prints as Python wrote it, until it is changed. The sandbox's own zone is UTC. */
function toDate(kind: string, text: string): Date {
  const toMilliseconds = text.replace(/(\.\d{3})\d+/, '$1');
  const date = new Date(
    kind === 'date' || HAS_ZONE.test(text) ? toMilliseconds : `${toMilliseconds}Z`,
  );
  const time = +date;
  origins.set(date, { kind, text, time });
  const written = { value: (): string => (+date === time ? text : date.toISOString()) };
  return Object.defineProperties(date, { toJSON: written, toString: written });
}
