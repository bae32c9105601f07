import { isJsonObject } from '@bx/contract';
import type { Comparison } from './compare-change.js';
import { columnsOf, digitsOf } from './written-values.js';

/** Each figure has all its digits. */
export interface Total {
  operation: string;
  name: string;
  currency?: string;
  writes: number;
  /** Absent unless every one of the writes has an earlier figure. */
  before?: string;
  after: string;
  difference?: string;
}

const DECIMAL = /^(-?\d+)(?:\.(\d+))?(?:e([-+]?\d{1,3}))?$/i;
const NAMES_A_CURRENCY = /currency(?:_?code)?$|^waers$/i;

/** What each field that holds quantities adds up to, for each currency apart. */
export function totalsOf(writes: Comparison[]): Total[] {
  return columnsOf(writes).flatMap(({ operation, name, values }) => {
    const summable = values.filter(({ after }) => DECIMAL.test(digitsOf(name, after) ?? ''));
    const byCurrency = Map.groupBy(summable, ({ write }) => currencyOf(write));
    return [...byCurrency].map(([currency, alike]): Total => {
      const after = sumOf(alike.map((one) => digitsOf(name, one.after) ?? ''));
      const earlier = alike.map((one) => digitsOf(name, one.before) ?? '');
      const total = { operation, name, currency, writes: alike.length, after };
      if (!earlier.every((digits) => DECIMAL.test(digits))) return total;
      const before = sumOf(earlier);
      return { ...total, before, difference: sumOf([after, `-${before}`.replace('--', '')]) };
    });
  });
}

function currencyOf({ change, rest }: Comparison): string | undefined {
  const fields = isJsonObject(change.after) ? Object.entries(change.after) : rest;
  const [, value] = fields.find(([name]) => NAMES_A_CURRENCY.test(name)) ?? [];
  return typeof value === 'string' ? value : undefined;
}

/** Doubles would lose cents, in front of someone about to approve them. */
function sumOf(decimals: string[]): string {
  const terms = decimals.map((text) => {
    const [, whole = '0', fraction = '', exponent = '0'] = DECIMAL.exec(text) ?? [];
    return { units: BigInt(whole + fraction), places: fraction.length - Number(exponent) };
  });
  const places = terms.reduce((most, term) => Math.max(most, term.places), 0);
  const sum = terms.reduce(
    (all, term) => all + term.units * 10n ** BigInt(places - term.places),
    0n,
  );
  const digits = String(sum < 0n ? -sum : sum).padStart(places + 1, '0');
  const point = digits.length - places;
  return `${sum < 0n ? '-' : ''}${digits.slice(0, point)}${places > 0 ? '.' : ''}${digits.slice(point)}`;
}
