import { revealed, type Sql } from '@bx/runtime';
import type { CallRow } from './calls.js';

/** A write that was applied, or may yet be, or that this cell's dry run has shown. */
export interface EarlierWrite extends Pick<CallRow, 'id' | 'cellId' | 'state' | 'target'> {
  fingerprint: string | null;
  outline: string | null;
  recordKey: string | null;
  isAgain: boolean;
  runId: string | null;
  /** Its cell failed or was cancelled, and neither a successful cell nor this one has repeated it. */
  awaitsRepair: boolean;
}

interface Relations {
  cellId: string;
  runId: string | null;
  fingerprints: string[];
  outlines: string[];
  recordKeys: string[];
}

/** Until the transaction ends, nobody else enters a write of this tree. */
export async function lock(sql: Sql, rootSessionId: string): Promise<void> {
  await sql.query(`SELECT pg_advisory_xact_lock(hashtextextended('bx writes ' || $1, 0))`, [
    rootSessionId,
  ]);
}

/** The writes with one of these hashes, and those of the run's failed cells, oldest first. */
export function listRelated(sql: Sql, related: Relations): Promise<EarlierWrite[]> {
  const { cellId, runId, fingerprints, outlines, recordKeys } = related;
  const hashes = [fingerprints, outlines, recordKeys].map((some) => disguised(sql, some));
  return sql.query(
    `WITH related AS MATERIALIZED (
       SELECT id FROM calls WHERE fingerprint = ANY ($4)
       UNION SELECT id FROM calls WHERE outline = ANY ($5)
       UNION SELECT id FROM calls WHERE record_key = ANY ($6)
       UNION SELECT k.id FROM cells c JOIN calls k ON k.cell_id = c.id
         WHERE c.run_id = $3 AND c.status = 'failed'
     )
     SELECT k.id, k.cell_id, k.state, k.is_again, ${revealed('k.target')},
       ${revealed('k.fingerprint')}, ${revealed('k.outline')}, ${revealed('k.record_key')},
       c.run_id, c.status IN ('failed', 'cancelled') AND NOT EXISTS (
         SELECT FROM calls r JOIN cells repair ON repair.id = r.cell_id
         WHERE r.repeats_id = k.id AND r.state <> 'not_sent'
           AND (repair.status = 'succeeded' AND NOT repair.dry_run OR repair.id = $2)
       ) AS awaits_repair
     FROM related JOIN calls k USING (id) JOIN cells c ON c.id = k.cell_id
     WHERE k.tenant = $1 AND k.kind = 'write' AND k.repeats_id IS NULL
       AND (k.state IN ('pending', 'sending', 'applied') OR k.state = 'dry_run' AND k.cell_id = $2)
     ORDER BY k.seq`,
    [sql.tenant, cellId, runId, ...hashes],
  );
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

/** A call through which a session may have seen a record. */
export interface Sighting extends Pick<CallRow, 'id' | 'kind' | 'matchKey'> {
  recordKey: string;
  sealedPrint: Buffer | null;
}

/**
 * A session's reads and applied writes with one of these keys, newest first, back to its last such
 * write. A fork has also seen what its source had seen by then.
 */
export function listSightings(
  sql: Sql,
  sessionId: string,
  recordKeys: string[],
): Promise<Sighting[]> {
  return sql.query(
    `WITH RECURSIVE lineage AS (
       SELECT id, forked_from, NULL::integer AS below FROM sessions WHERE tenant = $1 AND id = $2
       UNION ALL
       SELECT s.id, s.forked_from,
         least(fork.below, (SELECT min(number) FROM cells WHERE session_id = fork.id))
       FROM lineage fork JOIN sessions s ON s.id = fork.forked_from
     ), keyed AS MATERIALIZED (
       SELECT id, cell_id, kind, match_key, record_key, sealed_print, finished_at FROM calls
       WHERE record_key = ANY ($3) AND (kind = 'read' OR state = 'applied')
     ), seen AS (
       SELECT k.* FROM keyed k JOIN cells c ON c.id = k.cell_id JOIN lineage l ON l.id = c.session_id
       WHERE l.below IS NULL OR c.number < l.below
     )
     SELECT id, kind, ${revealed('match_key')}, ${revealed('record_key')}, sealed_print FROM seen
     WHERE finished_at >= coalesce((SELECT max(finished_at) FROM seen WHERE kind = 'write'), '-infinity')
     ORDER BY finished_at DESC`,
    [sql.tenant, sessionId, disguised(sql, recordKeys)],
  );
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

function disguised({ sealer }: Sql, hashes: string[]): string[] {
  return hashes.map((hash) => sealer.disguise(hash));
}
