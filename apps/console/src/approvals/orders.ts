import { scalarText } from '@bx/contract';
import type { Comparison } from './compare-change.js';
import { type Column, magnitudeOf, type Written } from './written-values.js';

export interface Order {
  name: string;
  way: 'highest' | 'lowest' | 'mostChanged';
}

const MAX_SORTABLE_FIELDS = 30;

export function ordersOf(columns: Column[]): Order[] {
  const byName = [...Map.groupBy(columns, ({ name }) => name)].slice(0, MAX_SORTABLE_FIELDS);
  return byName.flatMap(([name, alike]) => {
    const hasSteps = alike.some(({ values }) => values.some((one) => stepOf(name, one) > 0));
    const ways: Order['way'][] = [
      'highest',
      'lowest',
      ...(hasSteps ? ['mostChanged' as const] : []),
    ];
    return ways.map((way) => ({ name, way }));
  });
}

/** Writes that do not set the field come last, in the order in which they were asked for. */
export function inOrder(
  writes: Comparison[],
  columns: Column[],
  { name, way }: Order,
): Comparison[] {
  const alphabet = new Intl.Collator(undefined, { numeric: true });
  const ranked = columns
    .flatMap((column) => (column.name === name ? column.values : []))
    .map((one) => ({
      write: one.write,
      size: way === 'mostChanged' ? stepOf(name, one) || 0 : magnitudeOf(name, one.after),
      text: scalarText(one.after),
    }))
    .sort((a, b) => {
      const [aIsText, bIsText] = [Number.isNaN(a.size), Number.isNaN(b.size)];
      const rising = aIsText && bIsText ? alphabet.compare(a.text, b.text) : a.size - b.size;
      return Number(aIsText) - Number(bIsText) || (way === 'lowest' ? rising : -rising);
    });
  return [...new Set([...ranked.map(({ write }) => write), ...writes])];
}

function stepOf(name: string, { before, after }: Written): number {
  return Math.abs(magnitudeOf(name, after) - magnitudeOf(name, before));
}
