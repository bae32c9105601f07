import type { SdkHost } from '../../../sdk-stubs/javascript/host.js';

/** The only functions that lead out of QuickJS. Cells never get hold of them. */
export interface Host extends SdkHost {
  print(stream: 'stdout' | 'stderr', text: string): void;
  startTimer(delayMs: number, repeats: boolean): number;
  stopTimer(id: number): void;
  /** Sixteen bytes that follow from the cell's seed, in hexadecimal. */
  random(): string;
  /** QuickJS has no Intl. `settings` is the JSON of a formatter's locales and options. */
  format(kind: 'NumberFormat' | 'DateTimeFormat', settings: string, value: string): string;
  compare(settings: string, one: string, other: string): number;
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
