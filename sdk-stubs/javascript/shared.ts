// `bx.shared`: values that the session's other language sees too. The worker keeps them as JSON.

import { Decimal } from 'decimal.js';
import { BxError } from './errors.js';
import { BxFile, type WireFile } from './file.js';
import { host } from './host.js';
import { decode, encode, Encoded, isRecord } from './wire.js';

const SMALL_CHARS = 2048;

type Row = Record<string, unknown>;

/** What this cell has read or set, and how it looked then: it may since have been changed in place. */
const held = new Map<string, { value: unknown; text: string }>();
const lookedUp = new Set<string>();
/** Arrays that came as tables, and go back as tables, with their columns. */
const tables = new WeakMap<object, string[]>();

function sharedNames(): string[] {
  return decode(host.sharedNames()) as string[];
}

function has(name: string | symbol): name is string {
  return typeof name === 'string' && sharedNames().includes(name);
}

function read(name: string): unknown {
  lookedUp.add(name);
  if (!held.has(name)) {
    const text = host.sharedText(name);
    if (text === undefined) return undefined;
    const value = text.includes('"$') ? revive(decode(text)) : decode(text);
    held.set(name, { value, text: encode(value, substitute) });
  }
  return held.get(name)?.value;
}

function write(name: string, value: unknown, text = encode(value, substitute)): void {
  const refusal = host.share(name, text);
  if (refusal) throw new BxError('too_large', refusal);
  held.set(name, { value, text });
}

export const shared = new Proxy<Row>(
  {},
  {
    get: (target, name): unknown => (has(name) ? read(name) : Reflect.get(target, name)),
    has: (_target, name) => has(name),
    ownKeys: sharedNames,
    getOwnPropertyDescriptor: (_target, name) =>
      has(name)
        ? { value: read(name), enumerable: true, writable: true, configurable: true }
        : undefined,
    set(_target, name, value) {
      write(String(name), value);
      lookedUp.add(String(name));
      return true;
    },
    defineProperty: () => false,
    preventExtensions: () => false,
    deleteProperty(_target, name) {
      host.share(String(name));
      held.delete(String(name));
      return true;
    },
  },
);

/** At the end of a cell. Throws if a value was changed into one that cannot be shared. */
export function storeSharedChanges(): void {
  const failures = [...held.keys()].flatMap(store);
  held.clear();
  lookedUp.clear();
  if (failures.length > 0) throw failures[0];
}

/** Before Python's turn. A large value is compared only once per look-up, or a loop over it would crawl. */
export function storeSharedSoFar(): void {
  for (const [name, { text }] of [...held]) {
    if (lookedUp.delete(name) || text.length <= SMALL_CHARS) store(name);
  }
}

/** Python has changed these. */
export function forgetShared(names: string[]): void {
  for (const name of names) held.delete(name);
}

/** Stores any change made in place. Returns what that threw. */
function store(name: string): unknown[] {
  const { value, text } = held.get(name) ?? {};
  try {
    const now = encode(value, substitute);
    if (now !== text) write(name, value, now);
    return [];
  } catch (error) {
    if (error instanceof Error) error.message = `bx.shared.${name}: ${error.message}`;
    return [error];
  }
}

function revive(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(revive);
  if (!isRecord(value)) return value;
  if (isRecord(value.$file)) return BxFile.fromWire(value.$file as unknown as WireFile);

  const { columns, rows } = (value.$table ?? {}) as { columns?: string[]; rows?: unknown[][] };
  if (!Array.isArray(columns) || !Array.isArray(rows)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, revive(item)]));
  }
  return recordsOf(columns, rows);
}

export function recordsOf(columns: string[], rows: unknown[][]): Row[] {
  const records = rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  tables.set(records, columns);
  return records;
}

function substitute(value: unknown): unknown {
  if (typeof value === 'number') return Number.isFinite(value) ? value : null;
  if (typeof value !== 'object' || value === null) return value;
  // The exponent tells Python that it is a Decimal.
  if (value instanceof Decimal)
    return value.isFinite() ? new Encoded(`${value.toFixed()}E0`) : null;

  const table = asTable(value);
  return table ? { $table: table } : value;
}

/** Nothing unless the value came as a table, and still is one. */
export function asTable(value: object): { columns: string[]; rows: unknown[][] } | undefined {
  const known = tables.get(value);
  if (!known || !(value as unknown[]).every(isRecord)) return undefined;
  const records = value as Row[];
  const present = records.length > 0 ? columnsOf(records) : known;
  // An object lists keys such as 2026 first, wherever they were put.
  const columns = [...new Set([...known.filter((name) => present.includes(name)), ...present])];
  return { columns, rows: records.map((row) => columns.map((name) => row[name])) };
}

export function columnsOf(rows: Row[]): string[] {
  const names = new Set<string>();
  for (const row of rows) for (const name of Object.keys(row)) names.add(name);
  return [...names];
}
