import { type Json, scalarText } from '@bx/contract';
import { leavesOf } from '@bx/policy';
import type { Source } from '../tables/sources.js';
import type { Lens } from './lens.js';
import { numbersIn } from './quotation.js';
import { isFromSystem, type Sighting } from './sightings.js';

/** Among more masked numbers than this, one is like any number by chance. */
const MAX_HIDDEN = 30;
/** A reply with more numbers than this is a long list, and is left out. */
const MAX_HELD = 200;
const TELLING_FROM = 100;
const ROUNDED_FROM = 1000;

/**
 * The phrases of those numbers in the texts that are a masked one, round or rounded. Such a match
 * says less than a copy does, so it counts only where there are few to match.
 */
export async function findNearHidden(
  sightings: AsyncIterable<[Sighting, Source]>,
  lens: Lens,
  texts: string[],
): Promise<string[]> {
  const sought = [...numbersIn(texts)].filter(([, number]) => number >= TELLING_FROM);
  if (sought.length === 0) return [];
  const hidden = new Set<number>();
  const visible = new Set<number>();

  for await (const [sighting, { readRights }] of sightings) {
    const { value } = sighting;
    const held = numbersOf(value);
    if (isFromSystem(sighting) && sought.some(([, number]) => held.has(number))) {
      for (const number of numbersOf(lens.view(sighting, readRights).shown)) visible.add(number);
    }
    if (held.size > MAX_HELD) continue;
    const unmasked = numbersOf(lens.mask(sighting, readRights).shown);
    const masked = held.difference(unmasked);
    if (masked.size <= MAX_HIDDEN) for (const number of masked) hidden.add(number);
    if (hidden.size > MAX_HIDDEN) return [];
  }
  const isHidden = (number: number): boolean =>
    !visible.has(number) && hidden.values().some((one) => isNear(number, one));
  return sought.filter(([, number]) => isHidden(number)).map(([phrase]) => phrase);
}

function isNear(number: number, hidden: number): boolean {
  return Math.abs(number - hidden) <= (hidden >= ROUNDED_FROM ? 1 : 0);
}

function numbersOf(value: Json): Set<number> {
  const numbers = leavesOf(value).map(({ leaf }) => Math.abs(Number(scalarText(leaf))));
  return new Set(numbers.filter((number) => number >= TELLING_FROM));
}
