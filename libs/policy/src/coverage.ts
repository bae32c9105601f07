import { matchesAny } from './patterns.js';
import { hasNarrowed, type ReadRights } from './read-rights.js';

/** True if the viewer's masks hide nothing that the session's left in the clear. */
export function masksCover(viewer: ReadRights, session: ReadRights): boolean {
  if (viewer.sides) return viewer.sides.every((side) => masksCover(side, session));
  if (Object.keys({ ...viewer.masks, ...viewer.textMasks }).length === 0) return true;
  // In a session from before masks went by role, they covered only the very name that they gave.
  if (!session.roleMasks && Object.keys(viewer.masks).length > 0) return false;
  const { read, grants, agentAllows, parentsAllow } = session;
  return !hasNarrowed(session, { ...viewer, read, grants, agentAllows, parentsAllow });
}

/**
 * True if the viewer's row rules admit whatever the session's did, through one read or through any
 * operation. Viewing takes no right to read, so a viewer who has only the same rules is covered too.
 */
export function rowsCover(viewer: ReadRights, session: ReadRights, read?: string): boolean {
  if (viewer.sides) return viewer.sides.every((side) => rowsCover(side, session, read));
  if (session.sides) return session.sides.some((side) => rowsCover(viewer, side, read));
  const rules = viewer.grants.flatMap(({ rows }) => rows);
  const used = session.grants.filter((grant) => read === undefined || matchesAny(grant.read, read));
  if (rules.length === 0 || holdSameRoles(viewer, session)) return true;
  return used.length > 0 && used.every(({ rows }) => rules.every((rule) => rows.includes(rule)));
}

function holdSameRoles(viewer: ReadRights, session: ReadRights): boolean {
  const grantsOf = ({ grants }: ReadRights): Set<string> =>
    new Set(grants.map(({ read, rows }) => JSON.stringify([read, rows])));
  return session.grants.length > 0 && grantsOf(session).isSubsetOf(grantsOf(viewer));
}
