import type { RoleConfig } from '@bx/config';
import type { CallerRows } from './rows/caller-rows.js';

export type Role = RoleConfig & {
  name: string;
  /** For a joint role, which admits only what all of these admit. */
  parts?: HeldRole[];
};

/** A role, and the one whose attributes its row rules read. */
export interface HeldRole {
  role: Role;
  rows: CallerRows;
}

/**
 * What a key and a person both have: a record is theirs if some role of each admits it. Each side
 * lists its alternatives, and each alternative is the roles that must all agree.
 */
export function jointRoles(sides: { rows: CallerRows; alternatives: Role[][] }[]): Role[] {
  const combinations = sides.reduce<HeldRole[][]>(
    (earlier, { rows, alternatives }) =>
      earlier.flatMap((parts) =>
        alternatives.map((roles) => [...parts, ...roles.map((role) => ({ role, rows }))]),
      ),
    [[]],
  );
  return combinations.map((parts) => ({
    ...{ read: [], write: [], writeUnattended: [], unmaskable: [] },
    ...{ mask: {}, maskExcept: [], maskText: {} },
    name: parts.map(({ role }) => role.name).join(' with '),
    rows: parts.flatMap(({ role }) => role.rows),
    parts,
  }));
}
