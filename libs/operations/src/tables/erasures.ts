import { IsNull, Lease, type Sql } from '@bx/runtime';
import { ErasureEntity } from './erasure.entity.js';

const BATCH = 100;
const LEASE_MS = 30_000;
const lease = new Lease('e', 'lease_until');

/** The order to erase one session. */
export interface ErasureRow {
  sessionId: string;
  /** As Postgres prints it: a Date has neither microseconds nor infinity. */
  since: string;
  reason: 'erased' | 'expired';
  subject: string;
  runId: string | null;
  agent: string;
  endReason: string | null;
}

/** Whether the session `s` may still store something, or needs its journal to settle a write. */
const IS_BUSY = `(
  EXISTS (SELECT FROM runs WHERE session_id = s.id AND ended_at IS NULL)
  OR EXISTS (SELECT FROM cells WHERE session_id = s.id AND ended_at IS NULL)
  OR EXISTS (
    SELECT FROM calls k JOIN cells c ON c.id = k.cell_id
    WHERE k.tenant = s.tenant AND k.state = 'sending' AND c.session_id = s.id
  )
)`;

/** A second order for a session counts only if it reaches further back. */
const KEEP_WIDEST = `ON CONFLICT (session_id) DO UPDATE
  SET since = excluded.since, reason = excluded.reason, subject = excluded.subject,
    run_id = excluded.run_id, finished_at = NULL
  WHERE excluded.since < erasures.since`;

/**
 * The session of the run $2, its forks and its subagents. Whatever followed the run may quote it,
 * and goes too. A fork made before the run cannot, and keeps its text.
 */
const FAMILY = `RECURSIVE family AS (
  SELECT session_id AS id, created_at AS since FROM runs WHERE tenant = $1 AND id = $2
  UNION
  SELECT fork.id,
    CASE WHEN fork.created_at >= since THEN '-infinity' ELSE 'infinity' END::timestamptz
  FROM family JOIN sessions fork
    ON fork.forked_from = family.id OR fork.parent_session_id = family.id
)`;

/** The runs that lose their text when this one is erased. */
export async function listRunsReached(sql: Sql, runId: string): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `WITH ${FAMILY}
     SELECT r.id FROM family JOIN runs r ON r.session_id = family.id AND r.created_at >= since`,
    [sql.tenant, runId],
  );
  return rows.map(({ id }) => id);
}

/** Orders the erasure of a run's family of sessions, and returns their ids. */
export async function orderForRun(sql: Sql, runId: string, subject: string): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `WITH ${FAMILY}, ordered AS (
       INSERT INTO erasures (tenant, session_id, since, reason, subject, run_id)
       SELECT $1, id, since, 'erased', $3, $2 FROM family ORDER BY id ${KEEP_WIDEST}
     )
     SELECT id FROM family`,
    [sql.tenant, runId, subject],
  );
  return rows.map(({ id }) => id);
}

/**
 * Orders the erasure of some sessions that are past retention, and returns how many. A session
 * that someone opened is live until it is ended. One that a run opened for itself (in the same
 * transaction, hence at the same time) is never ended by anyone, so it is live until it has gone
 * unused for the whole period. A fork's state is made of its parent's cells, so forks go first.
 */
export async function orderExpired(sql: Sql, retentionMs: number): Promise<number> {
  const rows = await sql.query(
    `WITH cutoff AS (SELECT now() - $2::float8 * interval '1 ms' AS at)
     INSERT INTO erasures (tenant, session_id, since, reason, subject)
     SELECT $1, s.id, '-infinity', 'expired', 'bx' FROM sessions s, cutoff
     WHERE s.tenant = $1 AND s.created_at < cutoff.at
       AND NOT EXISTS (SELECT FROM erasures WHERE session_id = s.id AND since = '-infinity')
       AND (s.end_reason IS NOT NULL
         OR EXISTS (SELECT FROM runs WHERE session_id = s.id AND created_at = s.created_at))
       AND NOT EXISTS (SELECT FROM runs WHERE session_id = s.id AND ended_at >= cutoff.at)
       AND NOT EXISTS (SELECT FROM cells WHERE session_id = s.id AND ended_at >= cutoff.at)
       AND NOT ${IS_BUSY}
       AND NOT EXISTS (
         SELECT FROM sessions fork WHERE fork.forked_from = s.id
           AND NOT EXISTS (SELECT FROM erasures WHERE session_id = fork.id AND since = '-infinity')
       )
     ORDER BY s.id LIMIT ${BATCH} ${KEEP_WIDEST} RETURNING session_id`,
    [sql.tenant, retentionMs],
  );
  return rows.length;
}

/** A process that was stalled may record one last thing about a session after its erasure. */
export async function reopenOvertaken(sql: Sql): Promise<void> {
  await sql.query(
    `UPDATE erasures e SET finished_at = NULL
     WHERE tenant = $1 AND finished_at > now() - interval '1 day' AND reason = 'erased'
       AND since < 'infinity' AND EXISTS (
         SELECT FROM audit_records r JOIN audit_payloads p USING (tenant, seq)
         WHERE r.session_id = e.session_id AND p.bytes > length('null') AND r.seq > (
           SELECT max(seq) FROM audit_records
           WHERE session_id = e.session_id AND kind = 'session.erased'
         )
       )`,
    [sql.tenant],
  );
}

export async function listUnfinished(sql: Sql): Promise<string[]> {
  const rows = await sql
    .repository(ErasureEntity)
    .findBy({ tenant: sql.tenant, finishedAt: IsNull() });
  return rows.map(({ sessionId }) => sessionId);
}

/** Nothing if the erasure is finished, or another process is at it. */
export async function acquire(sql: Sql, sessionId: string): Promise<ErasureRow | undefined> {
  const [row] = await sql.query<ErasureRow>(
    `UPDATE erasures e SET ${lease.holdFor(LEASE_MS)} FROM sessions s
     WHERE e.tenant = $1 AND e.session_id = $2 AND s.id = e.session_id
       AND e.finished_at IS NULL AND ${lease.isFree}
     RETURNING e.session_id, e.since::text, e.reason, e.subject, e.run_id, s.agent, s.end_reason`,
    [sql.tenant, sessionId],
  );
  return row;
}

export async function release(sql: Sql, sessionId: string): Promise<void> {
  await sql.query(`UPDATE erasures SET ${lease.release} WHERE tenant = $1 AND session_id = $2`, [
    sql.tenant,
    sessionId,
  ]);
}

export async function isBusy(sql: Sql, sessionId: string): Promise<boolean> {
  const rows = await sql.query(
    `SELECT FROM sessions s WHERE s.tenant = $1 AND s.id = $2 AND ${IS_BUSY}`,
    [sql.tenant, sessionId],
  );
  return rows.length > 0;
}

/** Whether the erasure leaves none of the runs and cells of the session $2, and so takes its metadata. */
export const LEAVES_NO_WORK = `($3::timestamptz < 'infinity'
  AND NOT EXISTS (SELECT FROM runs WHERE session_id = $2 AND created_at < $3)
  AND NOT EXISTS (SELECT FROM cells WHERE session_id = $2 AND created_at < $3))`;

/** The first audit record that the erasure reaches, if it reaches any. */
export async function firstRecord(
  sql: Sql,
  { sessionId, since }: ErasureRow,
): Promise<number | undefined> {
  const [row] = await sql.query<{ seq: number | null }>(
    `SELECT min(seq) AS seq FROM audit_records
     WHERE tenant = $1 AND session_id = $2 AND (
       $3::timestamptz = '-infinity'
       OR EXISTS (SELECT FROM metadata WHERE owner_id = $2) AND ${LEAVES_NO_WORK}
       OR run_id IN (SELECT id FROM runs WHERE session_id = $2 AND created_at >= $3)
       OR cell_id IN (SELECT id FROM cells WHERE session_id = $2 AND created_at >= $3)
     )`,
    [sql.tenant, sessionId, since],
  );
  return row?.seq ?? undefined;
}

/** Leaves the erasure open if it was widened meanwhile. */
export async function finish(sql: Sql, { sessionId, since }: ErasureRow): Promise<void> {
  await sql.query(
    'UPDATE erasures SET finished_at = now() WHERE tenant = $1 AND session_id = $2 AND since = $3',
    [sql.tenant, sessionId, since],
  );
}

/** Whether the session has lost its journal, or is about to. */
export async function erasureReaches(sql: Sql, sessionId: string): Promise<boolean> {
  const rows = await sql.query('SELECT FROM erasures WHERE tenant = $1 AND session_id = $2', [
    sql.tenant,
    sessionId,
  ]);
  return rows.length > 0;
}
