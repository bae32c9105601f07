import { cells } from '@bx/journal';
import type { Sql } from '@bx/runtime';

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

export async function openWork(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ open: number }>(`SELECT ${OPEN_RUNS} + ${OPEN_CELLS} AS open`, [
    sql.tenant,
  ]);
  return row?.open ?? 0;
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
