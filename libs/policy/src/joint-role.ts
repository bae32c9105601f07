import type { RoleConfig } from '@bx/config';

/** `Rows` is what puts row rules to work for one holder. */
export type RoleUnder<Rows> = RoleConfig & {
  name: string;
  /** For a joint role, which admits only what all of these admit. */
  parts?: HeldRole<Rows>[];
};

/** A role, and the one whose attributes its row rules read. */
export interface HeldRole<Rows> {
  role: RoleUnder<Rows>;
  rows: Rows;
}

/**
 * What a key and a person both have: a record is theirs if some role of each admits it. Each side
 * lists its alternatives, and each alternative is the roles that must all agree.
 */
export function jointRoles<Rows>(
  sides: { rows: Rows; alternatives: RoleUnder<Rows>[][] }[],
): RoleUnder<Rows>[] {
  const combinations = sides.reduce<HeldRole<Rows>[][]>(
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
