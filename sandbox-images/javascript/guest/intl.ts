// The part of Intl that reports use. Without it, `toLocaleString` would ignore its options.

import type { Host } from './bridge.js';

type Settings = [locales?: string | string[], options?: object];

const DATE = { year: 'numeric', month: 'numeric', day: 'numeric' };
const TIME = { hour: 'numeric', minute: 'numeric', second: 'numeric' };
const CHOOSES_FIELDS = /^(weekday|year|month|day|hour|minute|second|dateStyle|timeStyle)$/;

export function createIntl(host: Host): object {
  const text = ([locales, options]: Settings): string =>
    JSON.stringify([locales ?? 'en-US', options ?? {}]);

  // Functions, not arrows, so that each works with `new` and without.
  function NumberFormat(...settings: Settings): { format: (value: unknown) => string } {
    return { format: (value) => host.format('NumberFormat', text(settings), String(value)) };
  }
  function DateTimeFormat(...settings: Settings): { format: (date?: Date | number) => string } {
    return {
      format: (date = Date.now()) => host.format('DateTimeFormat', text(settings), String(+date)),
    };
  }
  function Collator(...settings: Settings): { compare: (one: unknown, other: unknown) => number } {
    return { compare: (one, other) => host.compare(text(settings), String(one), String(other)) };
  }

  function formatNumber(this: unknown, ...settings: Settings): string {
    return NumberFormat(...settings).format(this);
  }
  const dateFormatter = (fields: object) =>
    function (this: Date, ...[locales, options = {}]: Settings): string {
      if (isNaN(+this)) return 'Invalid Date';
      const hasFields = Object.keys(options).some((key) => CHOOSES_FIELDS.test(key));
      return DateTimeFormat(locales, hasFields ? options : { ...fields, ...options }).format(this);
    };

  Object.assign(Number.prototype, { toLocaleString: formatNumber });
  Object.defineProperty(BigInt.prototype, 'toLocaleString', { value: formatNumber });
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
  return { NumberFormat, DateTimeFormat, Collator };
}
