import type { Sql } from '@bx/runtime';

/** For a write `k`: the write that has taken it back, or may yet. */
export const STANDING_UNDO = `SELECT FROM calls undoing
  WHERE undoing.id = k.undone_by AND undoing.state IN ('pending', 'sending', 'applied')`;

/** Notes on each past write the one that undoes it. False if another undo already has any of them. */
export async function claimForUndo(sql: Sql, undoneBy: Map<string, string>): Promise<boolean> {
  const ids = [...undoneBy.keys()];
  // Locked first, so that the next statement sees what an undo at the same moment has committed.
  await sql.query('SELECT FROM calls WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE', [ids]);
  const claimed = await sql.query(
    `UPDATE calls k SET undone_by = claim.undoing_id
     FROM unnest($2::uuid[], $3::uuid[]) AS claim (id, undoing_id)
     WHERE k.tenant = $1 AND k.id = claim.id AND NOT EXISTS (${STANDING_UNDO}) RETURNING k.id`,
    [sql.tenant, ids, [...undoneBy.values()]],
  );
  return claimed.length === ids.length;
}
