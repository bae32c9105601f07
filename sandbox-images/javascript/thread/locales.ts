// V8's Intl, lent to cells as functions of text.

import { type Host, INTL_METHODS } from '../guest/bridge.js';

type Settings = [locales: string | string[], options: object];

/** Making a formatter is slow, and a loop asks for the same one each time. */
function rememberingLast<T>(make: (...settings: Settings) => T): (settings: string) => T {
  let last: { settings: string; made: T } | undefined;
  return (settings) => {
    if (last?.settings !== settings) {
      last = { settings, made: make(...(JSON.parse(settings) as Settings)) };
    }
    return last.made;
  };
}

const numbers = rememberingLast((...settings) => new Intl.NumberFormat(...settings));
const dates = rememberingLast((...settings) => new Intl.DateTimeFormat(...settings));
const collators = rememberingLast((...settings) => new Intl.Collator(...settings));

const others = new Map(
  Object.keys(INTL_METHODS).map((kind) => {
    const Formatter = Intl[kind as 'Collator'];
    return [kind, rememberingLast<unknown>((...settings) => new Formatter(...settings))];
  }),
);

export const locales: Pick<Host, 'format' | 'compare' | 'intl'> = {
  format: (kind, settings, value) =>
    kind === 'NumberFormat'
      ? numbers(settings).format(value as `${number}`)
      : dates(settings).format(Number(value)),
  compare: (settings, one, other) => collators(settings).compare(one, other),
  intl(kind, settings, method, args) {
    const formatter = others.get(kind)?.(settings) as Record<string, unknown> | undefined;
    const isOffered = formatter && INTL_METHODS[kind]?.includes(method);
    if (!isOffered) throw new TypeError(`Intl.${kind} has no ${method}`);
    const run = formatter[method] as (...args: unknown[]) => unknown;
    return JSON.stringify(run.apply(formatter, JSON.parse(args) as unknown[]) ?? null);
  },
};
