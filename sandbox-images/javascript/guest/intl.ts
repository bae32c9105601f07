// The part of Intl that reports use. Without it, `toLocaleString` would ignore its options.

import { Decimal } from 'decimal.js';
import { encode } from '../../../sdk-stubs/javascript/wire.js';
import { type Host, INTL_METHODS } from './bridge.js';

type Settings = [locales?: string | string[], options?: object];

const DATE = { year: 'numeric', month: 'numeric', day: 'numeric' };
const TIME = { hour: 'numeric', minute: 'numeric', second: 'numeric' };
const CHOOSES_FIELDS = /^(weekday|year|month|day|hour|minute|second|dateStyle|timeStyle)$/;

export function createIntl(host: Host): object {
  const text = ([locales, options]: Settings): string =>
    JSON.stringify([locales ?? 'en-US', options ?? {}]);

  const formatDate = (settings: string, date: Date | number = Date.now()): string =>
    host.format('DateTimeFormat', settings, String(+date));
  /** These run in loops, and pass no JSON. */
  const quick: Record<string, (settings: string) => object> = {
    NumberFormat: (settings) => ({
      format: (value: unknown) => host.format('NumberFormat', settings, String(value)),
    }),
    DateTimeFormat: (settings) => ({ format: (date?: Date) => formatDate(settings, date) }),
    Collator: (settings) => ({
      compare: (one: unknown, other: unknown) => host.compare(settings, String(one), String(other)),
    }),
  };

  function formatter(kind: string, settings: string): object {
    const call = (method: string, args: unknown[]): unknown => {
      // The host's own clock is not on the tape.
      const [first = kind === 'DateTimeFormat' ? Date.now() : null, ...rest] = args;
      const values = [first, ...rest].map((value) => (value instanceof Date ? +value : value));
      return JSON.parse(host.intl(kind, settings, method, encode(values)));
    };
    const methods = INTL_METHODS[kind]?.map((name) => [
      name,
      (...args: unknown[]) => call(name, args),
    ]);
    return { ...Object.fromEntries(methods ?? []), ...quick[kind]?.(settings) } as object;
  }

  function formatNumber(this: unknown, ...settings: Settings): string {
    return host.format('NumberFormat', text(settings), String(this));
  }
  const dateFormatter = (fields: object) =>
    function (this: Date, ...[locales, options = {}]: Settings): string {
      if (isNaN(+this)) return 'Invalid Date';
      const hasFields = Object.keys(options).some((key) => CHOOSES_FIELDS.test(key));
      return formatDate(text([locales, hasFields ? options : { ...fields, ...options }]), this);
    };

  Object.assign(Number.prototype, { toLocaleString: formatNumber });
  for (const { prototype } of [BigInt, Decimal]) {
    Object.defineProperty(prototype, 'toLocaleString', { value: formatNumber });
  }
  Object.assign(Date.prototype, {
    toLocaleString: dateFormatter({ ...DATE, ...TIME }),
    toLocaleDateString: dateFormatter(DATE),
    toLocaleTimeString: dateFormatter(TIME),
  });
  const usual = text([]);
  Object.assign(String.prototype, {
    localeCompare(this: string, other: unknown, ...settings: Settings): number {
      const chosen = settings.length > 0 ? text(settings) : usual;
      return host.compare(chosen, String(this), String(other));
    },
  });
  const constructors = Object.keys(INTL_METHODS).map((kind) => [
    kind,
    // Not an arrow, so that it works with `new` and without.
    function (...settings: Settings): object {
      return formatter(kind, text(settings));
    },
  ]);
  return Object.fromEntries(constructors) as object;
}
