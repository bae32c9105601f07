import type { ColumnType } from './column-types.js';

/** Negative if the value comes before the bound, zero if it matches, positive if it comes after. */
type Comparison = (value: string, bound: string) => number;

const DATE_LENGTH = 'YYYY-MM-DD'.length;

export const COMPARISONS: Record<ColumnType, Comparison> = {
  integer: compareNumbers,
  number: compareNumbers,
  date: compareDates,
  datetime: compareDates,
  text: compareText,
};

function compareText(value: string, bound: string): number {
  return Number(value > bound) - Number(value < bound);
}

function compareNumbers(value: string, bound: string): number {
  if (value === bound) return 0;
  // Doubles settle nearly every case, but cannot tell neighbouring 64-bit ids apart.
  return Number(value) - Number(bound) || compareDigits(value, bound);
}

function compareDigits(value: string, bound: string): number {
  const [a, b] = [toDecimal(value), toDecimal(bound)];
  const exponent = Math.min(a.exponent, b.exponent);
  const scaled = (decimal: typeof a) => decimal.digits * 10n ** BigInt(decimal.exponent - exponent);
  return Number(scaled(a) - scaled(b));
}

function toDecimal(number: string): { digits: bigint; exponent: number } {
  const [mantissa = '', exponent = '0'] = number.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

function compareDates(value: string, bound: string): number {
  // A bound with no time stands for its whole day, so "up to the 31st" keeps that afternoon.
  if (bound.length === DATE_LENGTH) return compareText(value.slice(0, DATE_LENGTH), bound);
  return toInstant(value) - toInstant(bound);
}

/** Takes a time with no zone as UTC, where Date.parse would use the host's zone. */
function toInstant(iso: string): number {
  return Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
}
