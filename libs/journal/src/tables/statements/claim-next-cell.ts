import type { Sql } from '@bx/runtime';
import { type CellFacts, FACT_COLUMNS, MUST_STOP, STILL_WAITS } from '../cell-row.js';
import { lease, LIVE_OWNER } from '../workers.js';

export interface ClaimedCell extends CellFacts {
  /** Rises whenever the session changes hands. */
  fence: number;
  /** Rises whenever the cell is claimed; only the latest attempt may act. */
  attempt: number;
  /** Earlier attempts, less one for each wait, and for each minute in which a batch or a plan got further. */
  interruptions: number;
  seed: string;
  fileIds: string[];
  headCellId: string | null;
  headRunId: string | null;
  mustStop: boolean;
  moreQueued: boolean;
  traceparent: string | null;
  /** Since it was stored, by the database's clock. */
  ageMs: number;
}

/**
 * Takes the session if no live worker has it, then its oldest open cell. The queue may deliver a
 * job twice or to the wrong worker; this is what decides who runs a cell. A cell that is already
 * running was interrupted, and is claimed again to be resumed.
 */
export async function claimNext(
  sql: Sql,
  sessionId: string,
  workerId: string,
): Promise<ClaimedCell | undefined> {
  const [row] = await sql.query<ClaimedCell>(
    `WITH oldest AS (
       SELECT id, status, attempts, count(*) OVER () > 1 AS more_queued FROM cells
       WHERE tenant = $1 AND session_id = $2 AND ended_at IS NULL ORDER BY number LIMIT 1
     ), next AS (
       SELECT id, more_queued FROM oldest c WHERE NOT ${STILL_WAITS}
     ), owned AS (
       UPDATE sessions s
       SET worker_id = $3, fence = fence + (worker_id IS DISTINCT FROM $3)::integer
       WHERE tenant = $1 AND id = $2 AND EXISTS (SELECT FROM next)
         AND coalesce(${LIVE_OWNER}, $3) = $3
         AND EXISTS (SELECT FROM workers WHERE id = $3 AND ${lease.isHeld})
       RETURNING subject, on_behalf_of, agent, fence, head_cell_id, end_reason
     )
     UPDATE cells c SET status = 'running', fence = s.fence, attempts = attempts + 1
     FROM owned s, next WHERE c.id = next.id AND c.ended_at IS NULL
     RETURNING ${FACT_COLUMNS}, s.fence, c.attempts AS attempt, c.seed, c.file_ids, s.head_cell_id,
       c.attempts - 1 - (SELECT count(*) FROM approvals WHERE cell_id = c.id)
         - (SELECT count(*) FROM tasks WHERE cell_id = c.id)
         - (SELECT count(*) FROM input_requests WHERE cell_id = c.id)
         - (SELECT count(DISTINCT date_trunc('minute', finished_at)) FROM calls
            WHERE cell_id = c.id AND state = 'applied'
              AND coalesce(parent_id, plan_id) IS NOT NULL) AS interruptions,
       (SELECT run_id FROM cells WHERE id = s.head_cell_id) AS head_run_id,
       ${MUST_STOP} AS must_stop, next.more_queued,
       c.traceparent, (extract(epoch FROM now() - c.created_at) * 1000)::float AS age_ms`,
    [sql.tenant, sessionId, workerId],
  );
  return row;
}
