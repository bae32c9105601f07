import type { Platform } from '@bx/audit';
import type { Json } from '@bx/contract';
import { Journal } from '@bx/journal';
import { leavesOf } from '@bx/policy';
import { type Source, sourcesOf } from '../tables/sources.js';
import type { Lens } from './lens.js';
import { Quotation } from './quotation.js';
import { type Sighting, Sightings } from './sightings.js';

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

/** Every value that a session has seen and that these texts repeat, whoever may see it. */
export async function findQuotes(
  platform: Pick<Platform, 'db' | 'keyring'>,
  { tenant, sessionId }: { tenant: string; sessionId: string },
  texts: string[],
): Promise<string[]> {
  const sql = platform.db.tenant(tenant);
  const quotation = new Quotation(texts);
  const quotes = new Set<string>();
  const sources = await sourcesOf(sql, sessionId);
  for await (const [{ value }] of new Sightings(sql, new Journal(platform)).of(sources)) {
    for (const { leaf } of leavesOf(value)) {
      for (const quote of quotation.repeatsOf(leaf)) quotes.add(quote);
    }
  }
  return [...quotes];
}

/** A write only hands back what the code put into it, under whatever name. */
function isFromSystem({ kind, value, write }: Sighting): boolean {
  return kind === 'read' || (kind === 'preview' && value === write?.before);
}
