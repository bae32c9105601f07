import type { SdkHost } from '../../../sdk-stubs/javascript/host.js';

const RANGES = ['formatToParts', 'formatRange', 'resolvedOptions'];

/** What `Host.intl` offers. */
export const INTL_METHODS: Record<string, string[]> = {
  NumberFormat: RANGES,
  DateTimeFormat: RANGES,
  Collator: ['resolvedOptions'],
  DisplayNames: ['of', 'resolvedOptions'],
  ListFormat: ['format', 'formatToParts', 'resolvedOptions'],
  PluralRules: ['select', 'resolvedOptions'],
  RelativeTimeFormat: ['format', 'formatToParts', 'resolvedOptions'],
};

export const URL_PARTS = [
  ...(['href', 'origin', 'protocol', 'username', 'password', 'host'] as const),
  ...(['hostname', 'port', 'pathname', 'search', 'hash'] as const),
];

export type Stream = 'stdout' | 'stderr';

/** The only functions that lead out of QuickJS. Cells never get hold of them. */
export interface Host extends SdkHost {
  print(stream: Stream, text: string): void;
  startTimer(delayMs: number, repeats: boolean): number;
  stopTimer(id: number): void;
  /** Sixteen bytes that follow from the cell's seed, in hexadecimal. */
  random(): string;
  /** QuickJS has no Intl. `settings` is the JSON of a formatter's locales and options. */
  format(kind: 'NumberFormat' | 'DateTimeFormat', settings: string, value: string): string;
  compare(settings: string, one: string, other: string): number;
  /** Any other method of Intl's. Its arguments and its result are JSON. */
  intl(kind: string, settings: string, method: string, args: string): string;
  /** The parts, which spaces separate, the key of an HMAC and the result are in base64. */
  hash(algorithm: string, parts: string, key?: string): string;
  /** A URL's parts as JSON, after setting one if it is named. */
  url(text: string, base?: string, part?: string, value?: string): string;
  /** To and from the JSON of a list of pairs. */
  parseQuery(text: string): string;
  printQuery(pairs: string): string;
}

/** What a cell threw, in parts. */
export interface Thrown {
  message: string;
  stack: string;
  /** Of a `bx.Error`. */
  code?: string;
}

/** The outcome of a function that Python called. */
export interface GuestAnswer {
  value?: string;
  thrown?: Thrown;
  /** The status and details of a failed call. */
  facts?: string;
  writes?: string[];
}

/** What the guest knows of a cell that has ended. */
export interface GuestReport {
  json?: string;
  text?: string;
  thrown?: Thrown;
  artifacts: object[];
}
