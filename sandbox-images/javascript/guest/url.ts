// URL and URLSearchParams. The host parses and prints them.

import { host as sdkHost } from '../../../sdk-stubs/javascript/host.js';
import { INSPECT } from '../../../sdk-stubs/javascript/operations.js';
import { type Host, URL_PARTS } from './bridge.js';

type Pair = [name: string, value: string];

const host = (): Host => sdkHost as Host;
/** The URL whose query these parameters are. */
const owners = new WeakMap<URLSearchParams, { search: string }>();

export class URLSearchParams {
  #own: Pair[];

  constructor(given: string | Iterable<unknown[]> | Record<string, unknown> = '') {
    if (typeof given === 'string') this.#own = parseQuery(given);
    else {
      const pairs = Symbol.iterator in given ? [...given] : Object.entries(given);
      this.#own = pairs.map(([name, value]) => [String(name), String(value)]);
    }
  }

  get #pairs(): Pair[] {
    const owner = owners.get(this);
    return owner ? parseQuery(owner.search) : this.#own;
  }

  set #pairs(pairs: Pair[]) {
    const owner = owners.get(this);
    if (owner) owner.search = host().printQuery(JSON.stringify(pairs));
    else this.#own = pairs;
  }

  get size(): number {
    return this.#pairs.length;
  }

  getAll(name: string): string[] {
    return this.#pairs.filter(([other]) => other === String(name)).map(([, value]) => value);
  }

  get(name: string): string | null {
    return this.getAll(name)[0] ?? null;
  }

  has(name: string, value?: string): boolean {
    return this.getAll(name).some((one) => value === undefined || one === String(value));
  }

  append(name: string, value: unknown): void {
    this.#pairs = [...this.#pairs, [String(name), String(value)]];
  }

  delete(name: string, value?: string): void {
    const goes = ([other, one]: Pair): boolean =>
      other === String(name) && (value === undefined || one === String(value));
    this.#pairs = this.#pairs.filter((pair) => !goes(pair));
  }

  set(name: string, value: unknown): void {
    const first = this.#pairs.findIndex(([other]) => other === String(name));
    this.delete(name);
    this.#pairs = this.#pairs.toSpliced(first < 0 ? this.size : first, 0, [
      String(name),
      String(value),
    ]);
  }

  sort(): void {
    this.#pairs = this.#pairs.toSorted(([a], [b]) => Number(a > b) - Number(a < b));
  }

  forEach(visit: (value: string, name: string) => void): void {
    for (const [name, value] of this) visit(value, name);
  }

  entries(): IterableIterator<Pair> {
    return this.#pairs.map((pair): Pair => [...pair]).values();
  }

  keys(): IterableIterator<string> {
    return this.#pairs.map(([name]) => name).values();
  }

  values(): IterableIterator<string> {
    return this.#pairs.map(([, value]) => value).values();
  }

  toString(): string {
    return host().printQuery(JSON.stringify(this.#pairs));
  }

  [Symbol.iterator](): IterableIterator<Pair> {
    return this.entries();
  }

  [INSPECT](): string {
    return this.toString();
  }
}

function parseQuery(text: string): Pair[] {
  return JSON.parse(host().parseQuery(text)) as Pair[];
}

export class URL {
  declare href: string;
  declare search: string;
  readonly searchParams = new URLSearchParams();
  #parts: Record<string, string>;

  static {
    for (const part of URL_PARTS) {
      Object.defineProperty(this.prototype, part, {
        get(this: URL) {
          return this.#parts[part];
        },
        set(this: URL, value: unknown) {
          this.#parts = partsOf(this.href, undefined, part, String(value));
        },
      });
    }
  }

  constructor(text: string | URL, base?: string | URL) {
    this.#parts = partsOf(String(text), base?.toString());
    owners.set(this.searchParams, this);
  }

  static canParse(text: string, base?: string): boolean {
    try {
      return !!new URL(text, base);
    } catch {
      return false;
    }
  }

  toString(): string {
    return this.href;
  }

  toJSON(): string {
    return this.href;
  }

  [INSPECT](): string {
    return this.href;
  }
}

function partsOf(...request: Parameters<Host['url']>): Record<string, string> {
  return JSON.parse(host().url(...request)) as Record<string, string>;
}
