import type { Sql } from '@bx/runtime';

/** Beside the newest, so that a fork from a recent cell need not replay from the first. */
const EARLIER_KEPT = 2;

export interface SnapshotRow {
  id: string;
  sessionId: string;
  cellId: string;
  engine: string;
  chunks: number;
  bytes: number;
  pinned?: boolean;
}

export async function removeChunks(sql: Sql, snapshotId: string): Promise<void> {
  await sql.query('DELETE FROM snapshot_chunks WHERE tenant = $1 AND snapshot_id = $2', [
    sql.tenant,
    snapshotId,
  ]);
}

/** Makes a snapshot the session's latest, if its worker still owns the session. Needs a transaction. */
export async function commit(sql: Sql, snapshot: SnapshotRow, fence: number): Promise<void> {
  const { id, sessionId, cellId, engine, chunks, bytes } = snapshot;
  const owned = await sql.query(
    'SELECT FROM sessions WHERE tenant = $1 AND id = $2 AND fence = $3 AND end_reason IS NULL FOR NO KEY UPDATE',
    [sql.tenant, sessionId, fence],
  );
  if (owned.length === 0) return removeChunks(sql, id);

  await removeUnpinned(sql, sessionId, id);
  const inserted = await sql.query(
    'INSERT INTO snapshots VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING id',
    [id, sql.tenant, sessionId, cellId, engine, chunks, bytes],
  );
  if (inserted.length === 0) await removeChunks(sql, id);
}

/** Also removes the chunks of snapshots that were never finished. */
export async function removeUnpinned(
  sql: Sql,
  sessionId: string,
  sparedId?: string,
): Promise<void> {
  await sql.query(
    `DELETE FROM snapshots WHERE id IN (
       SELECT p.id FROM snapshots p JOIN cells c ON c.id = p.cell_id
       WHERE p.tenant = $1 AND p.session_id = $2 AND NOT pinned ORDER BY c.number DESC OFFSET $3
     )`,
    [sql.tenant, sessionId, sparedId ? EARLIER_KEPT : 0],
  );
  await sql.query(
    `DELETE FROM snapshot_chunks c
     WHERE tenant = $1 AND session_id = $2 AND snapshot_id IS DISTINCT FROM $3
       AND NOT EXISTS (SELECT FROM snapshots WHERE id = c.snapshot_id)`,
    [sql.tenant, sessionId, sparedId],
  );
}

export async function pin(sql: Sql, id: string): Promise<void> {
  await sql.query('UPDATE snapshots SET pinned = true WHERE tenant = $1 AND id = $2', [
    sql.tenant,
    id,
  ]);
}
