import type { Comparison } from './compare-change.js';
import { type Column, columnsOf, digitsOf, magnitudeOf, type Written } from './written-values.js';

/** Among fewer, nothing is usual. */
const MIN_WRITES = 8;
/** At most this share of the writes can be the odd ones. */
const ODD_SHARE = 0.05;
/** How many times the range of the rest an odd value lies outside it. */
const REACH = 3;
/** Rounding a price moves its ratio by up to this much. */
const RATIO_SLACK = 0.02;

export interface Oddity {
  /** Few others call the operation, or set the field; or its value, or its change, is unlike theirs. */
  kind: 'operation' | 'field' | 'value' | 'change';
  name: string;
}

/** The writes that are unlike the rest of their request, and how. */
export function findOutliers(writes: Comparison[]): Map<Comparison, Oddity[]> {
  const found = new Map<Comparison, Oddity[]>();
  const note = (write: Comparison, oddity: Oddity): void => {
    const known = found.get(write) ?? [];
    if (!known.some(({ name }) => name === oddity.name)) found.set(write, [...known, oddity]);
  };

  const byOperation = Map.groupBy(writes, ({ change }) => change.operation);
  for (const write of rareAmong(writes, ({ change }) => change.operation)) {
    note(write, { kind: 'operation', name: write.change.operation });
  }
  for (const column of columnsOf(writes)) {
    const { operation, name, values } = column;
    const peers = byOperation.get(operation)?.length ?? 0;
    if (peers >= MIN_WRITES && values.length <= fewOf(peers)) {
      for (const { write } of values) note(write, { kind: 'field', name });
    }
    for (const [kind, odd] of oddValuesOf(column)) {
      for (const { write } of odd) note(write, { kind, name });
    }
  }
  return found;
}

function oddValuesOf({ name, values }: Column): [Oddity['kind'], Written[]][] {
  const after = (one: Written): number => magnitudeOf(name, one.after);
  const before = (one: Written): number => magnitudeOf(name, one.before);
  const measurable = values.filter((one) => !Number.isNaN(after(one)));
  if (measurable.length <= values.length / 2) {
    return [['value', rareAmong(values, (one) => JSON.stringify(one.after))]];
  }

  const ofOddForm = rareAmong(values, (one) => `${Number.isNaN(after(one))} ${after(one) < 0}`);
  const byValue = spreadOf(measurable, after);
  const byStep = spreadOf(measurable, (one) => after(one) - before(one));
  const byRatio = spreadOf(measurable, (one) => after(one) / before(one), RATIO_SLACK);
  const isQuantity = digitsOf(name, measurable[0]?.after) !== undefined;
  const ratioRange = isQuantity ? byRatio.range * Math.abs(byValue.median) : Infinity;

  // Writes set one value, add one amount or apply one factor. The narrowest spread says which.
  const byChange = ratioRange < byStep.range ? byRatio : byStep;
  const followsRule = Math.min(ratioRange, byStep.range) < byValue.range;
  return [
    ['change', followsRule ? byChange.odd : []],
    ['value', [...ofOddForm, ...(followsRule ? [] : byValue.odd)]],
  ];
}

/** The range of all but the few at either end, and those that lie far outside it. */
function spreadOf<T>(
  items: T[],
  measure: (item: T) => number,
  slack = 0,
): { range: number; median: number; odd: T[] } {
  const sorted = Float64Array.from(items, measure).filter(Number.isFinite).sort();
  if (sorted.length < MIN_WRITES) return { range: Infinity, median: 0, odd: [] };
  const few = fewOf(sorted.length);
  const [low = 0, median = 0, high = 0] = [few, sorted.length >> 1, -few - 1].map((place) =>
    sorted.at(place),
  );
  const reach = Math.max(REACH * (high - low), slack, Math.abs(median) * 1e-6);
  const odd = items.filter((item) => {
    const value = measure(item);
    return Number.isFinite(value) && (value < low - reach || value > high + reach);
  });
  return { range: high - low, median, odd };
}

/** Those whose kind is rare, provided that all the rare kinds together are few. */
function rareAmong<T>(items: T[], kindOf: (item: T) => string): T[] {
  if (items.length < MIN_WRITES) return [];
  const few = fewOf(items.length);
  const rare = [...Map.groupBy(items, kindOf).values()]
    .filter(({ length }) => length <= few)
    .flat();
  return rare.length <= few ? rare : [];
}

function fewOf(count: number): number {
  return Math.max(1, Math.floor(count * ODD_SHARE));
}
