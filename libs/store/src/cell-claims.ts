import type { CellResult, Status } from '@bx/api';
import { CELL_COLUMNS, type CellRow } from './cells.js';
import type { Sql } from './database.js';
import { LIVE_OWNER } from './workers.js';

/** What became of the sandbox that last held a session's variables. */
export type SandboxState = 'live' | 'killed' | 'idle';

export interface ClaimedCell extends CellRow {
  /** Rises whenever the session changes hands; a sandbox from an earlier number is stale. */
  fence: number;
  sandboxState: SandboxState | null;
  moreQueued: boolean;
}

/**
 * Takes the session if no live worker has it, then its oldest queued cell. The queue may deliver a
 * job twice or to the wrong worker; this is what decides who runs a cell. A cell that is already
 * running under this fence is returned again, for a worker that never saw the first answer.
 */
export async function claimNext(
  sql: Sql,
  sessionId: string,
  workerId: string,
): Promise<ClaimedCell | undefined> {
  const [row] = await sql.query<ClaimedCell>(
    `WITH next AS (
       SELECT id, count(*) OVER () > 1 AS more_queued FROM cells
       WHERE tenant = $1 AND session_id = $2 AND ended_at IS NULL ORDER BY number LIMIT 1
     ), owned AS (
       UPDATE sessions s
       SET worker_id = $3, fence = fence + (worker_id IS DISTINCT FROM $3)::integer
       WHERE tenant = $1 AND id = $2 AND end_reason IS NULL AND EXISTS (SELECT FROM next)
         AND coalesce(${LIVE_OWNER}, $3) = $3
         AND EXISTS (SELECT FROM workers WHERE id = $3 AND lease_until > now())
       RETURNING subject, agent, fence, sandbox_state
     )
     UPDATE cells c SET status = 'running', fence = s.fence FROM owned s, next
     WHERE c.id = next.id AND c.ended_at IS NULL
       AND (c.status = 'queued' AND NOT c.cancel_requested OR c.fence = s.fence)
     RETURNING ${CELL_COLUMNS}, s.fence, s.sandbox_state, next.more_queued`,
    [sql.tenant, sessionId, workerId],
  );
  return row;
}

/** Stores a result, unless the cell was given up for lost in the meantime. */
export async function finish(
  sql: Sql,
  cell: ClaimedCell,
  outcome: { status: Status; result: CellResult; sandboxState: SandboxState | null },
): Promise<void> {
  await sql.query(
    `WITH finished AS (
       UPDATE cells SET status = $4, result = $5, ended_at = now()
       WHERE tenant = $1 AND id = $2 AND fence = $3 AND ended_at IS NULL RETURNING session_id
     )
     UPDATE sessions SET sandbox_state = $6
     WHERE id = (SELECT session_id FROM finished) AND fence = $3
       AND sandbox_state IS DISTINCT FROM $6`,
    [
      sql.tenant,
      cell.id,
      cell.fence,
      outcome.status,
      JSON.stringify(outcome.result),
      outcome.sandboxState,
    ],
  );
}

export async function releaseIdle(sql: Sql, sessionId: string, workerId: string): Promise<void> {
  await sql.query(
    `UPDATE sessions
     SET worker_id = NULL,
       sandbox_state = CASE sandbox_state WHEN 'live' THEN 'idle' ELSE sandbox_state END
     WHERE tenant = $1 AND id = $2 AND worker_id = $3`,
    [sql.tenant, sessionId, workerId],
  );
}

export interface RunningCell {
  sessionId: string;
  runId: string | null;
  subject: string;
  agent: string;
  roles: string[];
  keyRevoked: boolean;
}

/** Who a cell acts for; nothing unless it is running on the worker that owns its session. */
export async function identify(sql: Sql, cellId: string): Promise<RunningCell | undefined> {
  const [row] = await sql.query<RunningCell>(
    `SELECT c.session_id, c.run_id, s.subject, s.agent, c.roles,
       NOT EXISTS (SELECT FROM api_keys WHERE id = c.key_id AND revoked_at IS NULL) AS key_revoked
     FROM cells c JOIN sessions s ON s.id = c.session_id
     WHERE c.tenant = $1 AND c.id = $2 AND c.status = 'running' AND c.fence = s.fence`,
    [sql.tenant, cellId],
  );
  return row;
}
