import { lockUntilCommit, revealed, type Sql } from '@bx/runtime';

export { type EarlierWrite, listRelated } from './statements/list-related-writes.js';
export { type Sighting, listSightings } from './statements/list-sightings.js';
export { listHashes } from './statements/list-tree-hashes.js';

/** Until the transaction ends, nobody else enters a write of this tree. */
export async function lock(sql: Sql, rootSessionId: string): Promise<void> {
  await lockUntilCommit(sql, `bx writes ${rootSessionId}`);
}

/** The targets at which a person has already let this cell write. */
export async function listApprovedTargets(sql: Sql, cellId: string): Promise<string[]> {
  const rows = await sql.query<{ target: string }>(
    `SELECT DISTINCT ${revealed('k.target')}
     FROM calls k JOIN calls head ON head.id = coalesce(k.parent_id, k.id)
     WHERE k.tenant = $1 AND k.cell_id = $2 AND k.state = 'applied' AND head.asked_with IS NOT NULL`,
    [sql.tenant, cellId],
  );
  return rows.map(({ target }) => target);
}

/** Replaces what a write was expected to leave of its record by what it did leave. */
export async function setPrint(sql: Sql, callId: string, sealedPrint: Buffer): Promise<void> {
  await sql.query('UPDATE calls SET sealed_print = $3 WHERE tenant = $1 AND id = $2', [
    sql.tenant,
    callId,
    sealedPrint,
  ]);
}

/** When the database was restored, if the work that this cell belongs to began before that. */
export async function restoreSince(sql: Sql, cellId: string): Promise<Date | undefined> {
  const [row] = await sql.query<{ restoredAt: Date }>(
    `SELECT restored_at FROM notice_restore() AS restored_at, cells c
       LEFT JOIN runs r ON r.id = c.run_id
     WHERE c.tenant = $1 AND c.id = $2 AND restored_at > least(
       c.created_at, r.created_at,
       (SELECT created_at FROM runs WHERE id = r.tree_id),
       (SELECT created_at FROM cells WHERE id = r.tree_id))`,
    [sql.tenant, cellId],
  );
  return row?.restoredAt;
}
