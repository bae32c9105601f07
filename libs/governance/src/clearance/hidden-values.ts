import type { Json } from '@bx/contract';
import { leavesOf } from '@bx/policy';
import type { Source } from '../tables/sources.js';
import type { Lens } from './lens.js';
import { isFromSystem, type Sighting } from './sightings.js';

export interface Search {
  /** Which of the values that are sought this one is, or holds. */
  find: (leaf: Json) => string[];
  /** Whether a value, met so often in one reply, is hidden by the hiding of its rows. */
  isOwnToRow: (found: string, times: number) => boolean;
}

/** Those of the values that are sought which the viewer is shown nowhere, though the session was. */
export async function findHidden(
  sightings: AsyncIterable<[Sighting, Source]>,
  lens: Lens,
  { find, isOwnToRow }: Search,
): Promise<string[]> {
  const foundIn = (value: Json): string[] => leavesOf(value).flatMap(({ leaf }) => find(leaf));
  const hidden = new Set<string>();
  const visible = new Set<string>();

  for await (const [sighting, { readRights }] of sightings) {
    const found = Map.groupBy(foundIn(sighting.value), (one) => one);
    if (found.size === 0) continue;
    const shown = new Set(foundIn(lens.view(sighting, readRights).shown));
    const unmasked = new Set(foundIn(lens.mask(sighting, readRights).shown));
    for (const [one, { length }] of found) {
      if (shown.has(one)) {
        if (isFromSystem(sighting)) visible.add(one);
      } else if (!unmasked.has(one) || isOwnToRow(one, length)) {
        hidden.add(one);
      }
    }
  }
  return [...hidden.difference(visible)];
}
