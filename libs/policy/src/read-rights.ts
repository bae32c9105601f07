import type { MaskKind } from '@bx/config';
import { MaskRules, type RoleMasks, STRICTNESS } from './masks/mask-rules.js';
import { matchesAny } from './patterns.js';

/** Stored with a session. */
export interface ReadRights {
  read: string[];
  agentAllows: string[];
  /** The `allow` of each agent whose task this one serves. */
  parentsAllow: string[][];
  masks: Record<string, MaskKind>;
  /** The same masks by role, each with its exceptions. Absent from a session that is older than those. */
  roleMasks?: RoleMasks[];
  textMasks: Record<string, MaskKind>;
  unmaskable: string[];
  /** Each role's reads, with a hash of each of its row rules and the attributes that it reads. */
  grants: ReadGrant[];
  /** For a key that acts for a person: the rights of each. The fields above hold both together. */
  sides?: ReadRights[];
}

interface ReadGrant {
  read: string[];
  rows: string[];
}

/** True if data fetched under `before` might not be visible under `now`. */
export function hasNarrowed(before: ReadRights, now: ReadRights): boolean {
  // Every call asks this, and comparing masks is slow.
  if (JSON.stringify(before) === JSON.stringify(now)) return false;
  if (before.sides && now.sides) {
    const { sides } = now;
    return before.sides.some((side, place) => hasNarrowed(side, sides[place] ?? now));
  }
  return (
    lostRows(before.grants, now.grants) ||
    allowsOf(now).some((list) => !allowsOf(before).some((old) => covers(list, old))) ||
    masksOf(now).hidesMoreThan(masksOf(before)) ||
    gainedPattern(before.textMasks, now.textMasks) ||
    !covers(now.unmaskable, before.unmaskable)
  );
}

function lostRows(before: ReadGrant[], now: ReadGrant[]): boolean {
  return before.some((old) => {
    const noStricter = now.filter(({ rows }) => rows.every((rule) => old.rows.includes(rule)));
    return !covers(
      noStricter.flatMap(({ read }) => read),
      old.read,
    );
  });
}

function gainedPattern(before: ReadRights['masks'], now: ReadRights['masks']): boolean {
  return Object.entries(now).some(([pattern, kind]) => {
    const old = before[pattern];
    return !old || STRICTNESS[old] < STRICTNESS[kind];
  });
}

function masksOf({ roleMasks, masks }: ReadRights): MaskRules {
  return new MaskRules(roleMasks ?? Object.entries(masks));
}

function covers(patterns: string[], others: string[]): boolean {
  return others.every((other) => matchesAny(patterns, other));
}

function allowsOf({ agentAllows, parentsAllow }: ReadRights): string[][] {
  return [agentAllows, ...parentsAllow];
}
