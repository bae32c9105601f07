import type { MaskKind } from '@bx/config';
import { STRICTNESS } from './mask-rules.js';
import { matchesPattern } from './patterns.js';

export interface ReadRights {
  read: string[];
  agentAllows: string[];
  masks: Record<string, MaskKind>;
}

/** True if data fetched under `before` might not be visible under `now`. */
export function hasNarrowed(before: ReadRights, now: ReadRights): boolean {
  const lostRead = (['read', 'agentAllows'] as const).some((list) =>
    before[list].some((old) => !now[list].some((kept) => matchesPattern(kept, old))),
  );
  const gainedMask = Object.entries(now.masks).some(([field, kind]) => {
    const old = Object.hasOwn(before.masks, field) ? before.masks[field] : undefined;
    return !old || STRICTNESS[kind] > STRICTNESS[old];
  });
  return lostRead || gainedMask;
}
