import { cells, workers } from '@bx/journal';
import type { Sql } from '@bx/runtime';

const TODAY = `(now() AT TIME ZONE 'UTC')::date`;

/** What callers have asked for and bx is working on. A subagent is part of its parent's work. */
const OPEN_RUNS = `(
  SELECT count(*) FROM runs WHERE tenant = $1 AND ended_at IS NULL AND parent_cell_id IS NULL
    AND status IN ('queued', 'running'))`;
const OPEN_CELLS = `(
  SELECT count(*) FROM cells c WHERE tenant = $1 AND ended_at IS NULL AND run_id IS NULL
    AND NOT ${cells.sessionIsBlocked('c.session_id')})`;

export interface Load {
  openWork: number;
  openRuns: number;
  queuedCells: number;
  oldestQueuedSeconds: number;
  awaitingApproval: number;
  inDoubt: number;
}

/** Until the transaction ends, no other orchestrator admits work for this tenant. */
export async function lock(sql: Sql): Promise<void> {
  await sql.query(`SELECT pg_advisory_xact_lock(hashtextextended('bx quota ' || $1, 0))`, [
    sql.tenant,
  ]);
}

export async function openWork(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ open: number }>(`SELECT ${OPEN_RUNS} + ${OPEN_CELLS} AS open`, [
    sql.tenant,
  ]);
  return row?.open ?? 0;
}

/** Sessions that hold a sandbox or are about to. An idle one has been put away, and costs nothing. */
export async function sessionsInUse(
  sql: Sql,
  idleMs: number,
  wantedId?: string,
): Promise<{ count: number; hasWanted: boolean }> {
  const [row] = await sql.query<{ count: number; hasWanted: boolean }>(
    `SELECT count(*), coalesce(bool_or(id = $3), false) AS has_wanted FROM sessions
     WHERE tenant = $1 AND end_reason IS NULL AND parent_session_id IS NULL AND id IN (
       SELECT id FROM sessions WHERE tenant = $1 AND end_reason IS NULL
         AND created_at > now() - $2 * interval '1 millisecond'
       UNION SELECT id FROM sessions s
         WHERE tenant = $1 AND worker_id IS NOT NULL AND ${workers.LIVE_OWNER} IS NOT NULL
       UNION SELECT session_id FROM cells WHERE tenant = $1 AND ended_at IS NULL
       UNION SELECT session_id FROM runs WHERE tenant = $1 AND ended_at IS NULL
     )`,
    [sql.tenant, idleMs, wantedId],
  );
  return row ?? { count: 0, hasWanted: false };
}

export async function tokensToday(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ tokens: number }>(
    `SELECT tokens FROM token_usage WHERE tenant = $1 AND day = ${TODAY}`,
    [sql.tenant],
  );
  return row?.tokens ?? 0;
}

export async function addTokens(sql: Sql, tokens: number): Promise<void> {
  await sql.query(
    `INSERT INTO token_usage VALUES ($1, ${TODAY}, $2)
     ON CONFLICT (tenant, day) DO UPDATE SET tokens = token_usage.tokens + excluded.tokens`,
    [sql.tenant, tokens],
  );
}

/** A cell behind another in its session is not counted as queued: no further worker could help it. */
export async function load(sql: Sql): Promise<Load | undefined> {
  const [row] = await sql.query<Load>(
    `SELECT * FROM (
       SELECT runs AS open_runs, runs + ${OPEN_CELLS} AS open_work FROM (SELECT ${OPEN_RUNS} AS runs) r
     ) work, (
       SELECT count(*) AS queued_cells,
         coalesce(extract(epoch FROM now() - min(created_at)), 0)::float AS oldest_queued_seconds
       FROM (
         SELECT DISTINCT ON (session_id) status, created_at FROM cells
         WHERE tenant = $1 AND ended_at IS NULL ORDER BY session_id, number
       ) next WHERE status = 'queued'
     ) queue, (
       SELECT count(*) FILTER (WHERE kind = 'write') AS awaiting_approval,
         count(*) FILTER (WHERE kind = 'in_doubt') AS in_doubt
       FROM approvals WHERE tenant = $1 AND status = 'pending'
     ) people`,
    [sql.tenant],
  );
  return row;
}
