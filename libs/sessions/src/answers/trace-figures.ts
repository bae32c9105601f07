import type { Figure } from '@bx/contract';
import { Decimal } from 'decimal.js';
import { findNumbers, type Mention } from './find-numbers.js';
import { withOnlyEvidence, withOnlyFigures } from './not-figures.js';

/** Something that the model read, and could take a figure from. */
export interface Source {
  source: Exclude<Figure['source'], 'untraced'>;
  cellId?: string;
  text: string;
}

interface Known {
  origin: Pick<Figure, 'source' | 'cellId' | 'sourceText'>;
  /** Its source's place in the list. */
  rank: number;
  sign: number;
  value: string;
  size: number;
}

/** What doubles lose. They only find the candidates, and decimals then decide. */
const SLACK = 1e-12;

/** Finds each number of an answer in the sources. The closest wins, and then the first listed. */
export function traceFigures(answer: string, sources: Source[]): Figure[] {
  const mentions = findNumbers(withOnlyFigures(answer));
  if (mentions.length === 0) return [];
  const known = sources.flatMap(numbersOf).sort((a, b) => a.size - b.size);

  const trace = (mention: Mention): Figure[] => {
    const { start, end, parts } = mention;
    const text = answer.slice(start, end);
    const origin = bestMatch(mention, known)?.origin;
    // In "order 5 120 units" the space only looked like a separator of thousands.
    if (!origin && /\d \d/.test(text)) return parts.flatMap(trace);
    return [{ text, start, end, ...(origin ?? { source: 'untraced' }) }];
  };
  return mentions.flatMap(trace);
}

function numbersOf({ source, cellId, text }: Source, rank: number): Known[] {
  return findNumbers(withOnlyEvidence(text))
    .flatMap((mention) => [mention, ...mention.parts])
    .flatMap(({ start, end, sign = 1, readings }) => {
      const origin = { source, cellId, sourceText: text.slice(start, end) };
      return readings.map(({ value }) => ({ origin, rank, sign, value, size: Number(value) }));
    });
}

/** A figure with no sign may be a fall or a loss, so it matches either. */
function bestMatch({ sign, readings }: Mention, known: Known[]): Known | undefined {
  let best: { match: Known; distance: number } | undefined;
  for (const { value, tolerance } of readings) {
    const size = Number(value);
    for (const match of within(known, size, tolerance + size * SLACK)) {
      if (sign && size > 0 && sign !== match.sign) continue;
      const gap = new Decimal(value).minus(match.value).abs().toNumber();
      if (gap > tolerance * (1 + SLACK)) continue;

      const distance = gap / (size || 1);
      const order = best ? distance - best.distance || match.rank - best.match.rank : -1;
      if (order < 0) best = { match, distance };
    }
  }
  return best?.match;
}

function within(sorted: Known[], centre: number, reach: number): Known[] {
  const countWhile = (holds: (size: number) => boolean): number => {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (holds(sorted[middle]?.size ?? 0)) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return sorted.slice(
    countWhile((size) => size < centre - reach),
    countWhile((size) => size <= centre + reach),
  );
}
