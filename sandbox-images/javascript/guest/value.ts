// A cell's last expression, as JSON and as text.

import { Decimal } from 'decimal.js';
import { INSPECT } from '../../../sdk-stubs/javascript/operations.js';
import { inspect } from './inspect.js';

const MAX_JSON_CHARS = 1_000_000;
const MAX_TEXT_CHARS = 20_000;
const MAX_DEPTH = 64;

const quote = JSON.stringify;

class TooLarge extends Error {}

export function presentValue(value: unknown): { json?: string; text?: string } {
  if (value === undefined) return {};
  const text = shorten(inspect(value));
  try {
    return { json: new JsonWriter().write(value), text };
  } catch (error) {
    if (!(error instanceof TooLarge)) throw error;
    return { json: quote(`${text} [value cut: over 1 MB as JSON]`), text };
  }
}

function shorten(text: string): string {
  if (text.length <= MAX_TEXT_CHARS) return text;
  const kept = text.slice(0, MAX_TEXT_CHARS).toWellFormed();
  return `${kept}\n[… ${text.length - MAX_TEXT_CHARS} characters cut …]`;
}

/** Gives up as soon as the text is too long, however large the value is. */
class JsonWriter {
  private readonly ancestors: object[] = [];
  private room = MAX_JSON_CHARS;

  write(value: unknown): string {
    if (typeof value !== 'object' || value === null) return this.counted(scalar(value));
    if (this.ancestors.includes(value)) return this.write('[Circular]');
    if (this.ancestors.length >= MAX_DEPTH) return this.write('[nested too deeply]');

    this.ancestors.push(value);
    const text = this.writeObject(value);
    this.ancestors.pop();
    return text;
  }

  private writeObject(value: object): string {
    if (value instanceof Decimal) return this.write(value.toString());
    if (value instanceof RegExp || value instanceof Promise || INSPECT in value) {
      return this.write(inspect(value));
    }
    if (value instanceof Error) {
      const { name, message } = value;
      return this.writeMembers(Object.entries({ ...value, name, message }));
    }
    if (value instanceof Map) return this.writeMap(value);
    if (Array.isArray(value) || value instanceof Set || ArrayBuffer.isView(value)) {
      return this.writeList(value as Iterable<unknown>);
    }
    if ('toJSON' in value && typeof value.toJSON === 'function') {
      return this.write((value as { toJSON(): unknown }).toJSON());
    }
    return this.writeMembers(Object.entries(value));
  }

  /** An object, unless its keys would not survive as text. */
  private writeMap(map: Map<unknown, unknown>): string {
    const keys = [...map.keys()];
    const arePlain = keys.every((key) => Object(key) !== key);
    if (!arePlain || new Set(keys.map(String)).size < keys.length) return this.writeList(map);
    return this.writeMembers([...map]);
  }

  private writeList(items: Iterable<unknown>): string {
    const written = Array.from(items, (item) => this.write(item));
    return `${this.counted('[')}${written.join(',')}${this.counted(']')}`;
  }

  private writeMembers(entries: [unknown, unknown][]): string {
    const written = entries
      .filter(([, item]) => item !== undefined)
      .map(([key, item]) => `${this.write(String(key))}:${this.write(item)}`);
    return `${this.counted('{')}${written.join(',')}${this.counted('}')}`;
  }

  /** The one more is for the comma or colon that may follow. */
  private counted(text: string): string {
    this.room -= text.length + 1;
    if (this.room < 0) throw new TooLarge();
    return text;
  }
}

function scalar(value: unknown): string {
  if (value === undefined || Number.isNaN(value)) return 'null';
  if (typeof value === 'bigint') return String(value);
  if (value === Infinity || value === -Infinity) return quote(String(value));
  return quote(typeof value === 'function' || typeof value === 'symbol' ? inspect(value) : value);
}
