import type { Attributes, CellResult, Printed, Status } from '@bx/contract';
import type { ReadRights } from '@bx/policy';
import { SEALED, type Sql } from '@bx/runtime';
import type { Attempt } from './calls.js';
import { type CellFacts, FACT_COLUMNS, STILL_WAITS, VOID_OPEN_WRITES } from './cells.js';
import type { Clock } from './history.js';
import { IS_LIVE } from './live-key.js';
import { LIVE_OWNER } from './workers.js';

export interface ClaimedCell extends CellFacts {
  /** Rises whenever the session changes hands. */
  fence: number;
  /** Rises whenever the cell is claimed; only the latest attempt may act. */
  attempt: number;
  /** Earlier attempts, less one for each wait, and for each minute in which a batch got further. */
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
       SELECT id, status, count(*) OVER () > 1 AS more_queued FROM cells
       WHERE tenant = $1 AND session_id = $2 AND ended_at IS NULL ORDER BY number LIMIT 1
     ), next AS (
       SELECT * FROM oldest c WHERE NOT ${STILL_WAITS}
     ), owned AS (
       UPDATE sessions s
       SET worker_id = $3, fence = fence + (worker_id IS DISTINCT FROM $3)::integer
       WHERE tenant = $1 AND id = $2 AND EXISTS (SELECT FROM next)
         AND coalesce(${LIVE_OWNER}, $3) = $3
         AND EXISTS (SELECT FROM workers WHERE id = $3 AND lease_until > now())
       RETURNING subject, agent, fence, head_cell_id, end_reason
     )
     UPDATE cells c SET status = 'running', fence = s.fence, attempts = attempts + 1
     FROM owned s, next WHERE c.id = next.id AND c.ended_at IS NULL
     RETURNING ${FACT_COLUMNS}, s.fence, c.attempts AS attempt, c.seed, c.file_ids, s.head_cell_id,
       c.attempts - 1 - (SELECT count(*) FROM approvals WHERE cell_id = c.id)
         - (SELECT count(*) FROM tasks WHERE cell_id = c.id)
         - (SELECT count(DISTINCT date_trunc('minute', finished_at)) FROM calls
            WHERE cell_id = c.id AND parent_id IS NOT NULL AND state = 'applied') AS interruptions,
       (SELECT run_id FROM cells WHERE id = s.head_cell_id) AS head_run_id,
       c.cancel_requested OR s.end_reason IS NOT NULL AS must_stop, next.more_queued,
       c.traceparent, (extract(epoch FROM now() - c.created_at) * 1000)::float AS age_ms`,
    [sql.tenant, sessionId, workerId],
  );
  return row;
}

export interface Ending {
  status: Status;
  result: CellResult;
  /** The state that the cell ran on. It stays the session's head unless the cell is kept. */
  parentId: string | null;
  kept?: { outputSha256: Buffer; clock?: Clock };
}

/** Stores a result and moves the session's head, unless a later attempt has taken over. */
export async function finish(
  sql: Sql,
  cell: ClaimedCell,
  { status, result, parentId, kept }: Ending,
): Promise<void> {
  // The session is locked before the cell, in the same order as a claim locks them.
  await sql.query(
    `WITH session AS (
       SELECT id FROM sessions WHERE tenant = $1 AND id = $9 FOR NO KEY UPDATE
     ), ended AS (
       UPDATE cells SET status = $4, sealed_result = $5, ended_at = now(), parent_id = $6,
         sealed_output_digest = $7, sealed_clock = $8, sealed_progress = NULL
       WHERE id = $2 AND attempts = $3 AND ended_at IS NULL AND session_id = (SELECT id FROM session)
       RETURNING id, session_id, CASE WHEN sealed_output_digest IS NULL THEN parent_id ELSE id END AS head
     ), ${VOID_OPEN_WRITES}
     UPDATE sessions s SET head_cell_id = ended.head FROM ended WHERE s.id = ended.session_id`,
    [
      ...[
        sql.tenant,
        cell.id,
        cell.attempt,
        status,
        SEALED.result.seal(sql, cell.id, result),
        parentId,
      ],
      SEALED.outputDigest.seal(sql, cell.id, kept?.outputSha256.toString('hex')),
      ...[SEALED.cellClock.seal(sql, cell.id, kept?.clock), cell.sessionId],
    ],
  );
}

export async function showProgress(
  sql: Sql,
  { id, attempt }: ClaimedCell,
  printed: Printed,
): Promise<void> {
  await sql.query(
    `UPDATE cells SET sealed_progress = $4
     WHERE tenant = $1 AND id = $2 AND attempts = $3 AND ended_at IS NULL`,
    [sql.tenant, id, attempt, SEALED.printed.seal(sql, id, printed)],
  );
}

/** Leaves a cell to be resumed by replay, on any worker, once it waits for nobody. */
export async function park(sql: Sql, { id, attempt }: ClaimedCell): Promise<void> {
  await sql.query(
    `UPDATE cells SET status = 'parked'
     WHERE tenant = $1 AND id = $2 AND attempts = $3 AND ended_at IS NULL`,
    [sql.tenant, id, attempt],
  );
}

export async function releaseSession(sql: Sql, sessionId: string, workerId: string): Promise<void> {
  await sql.query(
    'UPDATE sessions SET worker_id = NULL WHERE tenant = $1 AND id = $2 AND worker_id = $3',
    [sql.tenant, sessionId, workerId],
  );
}

export interface RunningCell {
  sessionId: string;
  runId: string | null;
  /** The session and the run at the top of its tree. They may be its own. */
  rootSessionId: string;
  rootRunId: string | null;
  subject: string;
  agent: string;
  language: string;
  /** For a subagent: the agents whose task it serves, from its parent's to the root's. */
  parentAgents: string[];
  /** For a saved script: all that it may call. */
  scriptOperations: string[] | null;
  dryRun: boolean;
  /** What the cell's key has now, or null if it has expired, or was revoked or removed. */
  roles: string[] | null;
  attributes: Attributes;
  readRights: ReadRights;
  keyringId: string | null;
}

/** Who each cell acts for; nothing unless that attempt is running on the session's live owner. */
export async function identify(
  sql: Sql,
  attempts: Attempt[],
): Promise<(RunningCell | undefined)[]> {
  const rows = await sql.query<{ cell: RunningCell | null }>(
    `SELECT (
       SELECT json_build_object(
         'sessionId', c.session_id, 'runId', c.run_id, 'language', c.language, 'dryRun', c.dry_run,
         'subject', s.subject, 'agent', s.agent, 'readRights', s.read_rights,
         'parentAgents', s.parent_agents, 'keyringId', s.keyring_id,
         'scriptOperations', (SELECT script_operations FROM runs WHERE id = c.run_id),
         'rootSessionId', coalesce(s.root_id, s.id),
         'rootRunId', (
           SELECT id FROM runs
           WHERE id = (SELECT coalesce(tree_id, id) FROM runs WHERE id = c.run_id)),
         'roles', k.roles, 'attributes', coalesce(k.attributes, '{}'))
       FROM cells c JOIN sessions s ON s.id = c.session_id
         LEFT JOIN api_keys k ON k.id = c.key_id AND ${IS_LIVE}
       WHERE c.tenant = $1 AND c.id = asked.id AND c.attempts = asked.attempt
         AND c.status = 'running' AND c.fence = s.fence AND ${LIVE_OWNER} IS NOT NULL
     ) AS cell
     FROM unnest((SELECT $2::uuid[]), (SELECT $3::integer[])) WITH ORDINALITY AS asked (id, attempt, place)
     ORDER BY place`,
    [sql.tenant, attempts.map(({ cellId }) => cellId), attempts.map(({ attempt }) => attempt)],
  );
  return rows.map(({ cell }) => cell ?? undefined);
}
