import { type Cell, type CellResult, emptyResult, type Printed, type Status } from '@bx/contract';
import { eachOf, SEALED, type Sql, traceparent } from '@bx/runtime';
import { LIVE_OWNER } from './workers.js';

/** What never changes about a cell. */
export interface CellFacts {
  id: string;
  sessionId: string;
  runId: string | null;
  number: number;
  subject: string;
  agent: string;
  language: string;
  code: string;
}

export interface CellRow extends CellFacts {
  /** A parked cell has begun, and holds no sandbox. Waits for a person show in `waiting`. */
  status: 'queued' | 'running' | 'parked' | 'succeeded' | 'failed' | 'cancelled';
  result: CellResult | null;
  /** What it has printed so far, until it has a result. */
  progress: Printed | null;
  waiting: { id: string; kind: 'write' | 'in_doubt' } | null;
  /** It, or a cell ahead of it in its session, waits for a person. */
  blocked: boolean;
  hasWrites: boolean;
}

export interface NewCellRow {
  id: string;
  sessionId: string;
  runId?: string;
  keyId: string;
  roles: string[];
  language: string;
  code: string;
  dryRun: boolean;
}

const AWAITS_PERSON = `EXISTS (SELECT FROM approvals WHERE cell_id = c.id AND status = 'pending')`;
const AWAITS_ONLY_TASKS = `(
  SELECT coalesce(bool_and(r.id IS NOT NULL AND r.ended_at IS NULL), false)
  FROM calls k LEFT JOIN tasks t ON t.call_id = k.id LEFT JOIN runs r ON r.id = t.run_id
  WHERE k.cell_id = c.id AND k.state IN ('pending', 'sending') AND k.kind <> 'planned')`;

/** SQL about the cell aliased `c`: resuming it now would only bring it back to the same wait. */
export const STILL_WAITS = `(c.status <> 'queued' AND (${AWAITS_PERSON} OR ${AWAITS_ONLY_TASKS}))`;

/** One of its cells waits for a person, itself or through a subagent. */
export function sessionIsBlocked(sessionId: string): string {
  return `EXISTS (
    SELECT FROM cells ahead
    WHERE ahead.tenant = $1 AND ahead.session_id = ${sessionId} AND ahead.ended_at IS NULL
      AND ahead.attempts > 0 AND awaited_approval(ahead.id) IS NOT NULL)`;
}

/** Follows a query named `ended`. Questions about writes that were already sent stay open. */
export const VOID_OPEN_WRITES = `voided AS (
    UPDATE approvals SET status = 'void'
    WHERE cell_id = (SELECT id FROM ended) AND kind = 'write' AND status = 'pending'
      AND (expires_at <= now()) IS NOT TRUE -- An overdue one is left for the sweep to record.
  ), unsent AS (
    UPDATE calls SET state = 'not_sent' WHERE cell_id = (SELECT id FROM ended) AND state = 'pending'
  )`;

export const FACT_COLUMNS = `c.id, c.session_id, c.run_id, c.number, s.subject, s.agent, c.language,
  ${SEALED.code.of('c')}`;
const CELL_COLUMNS = `${FACT_COLUMNS}, c.status, ${SEALED.result.of('c')}, ${SEALED.printed.of('c')},
  (SELECT json_build_object('id', id, 'kind', kind) FROM approvals
   WHERE c.attempts > 0 AND id = (SELECT awaited_approval(c.id))) AS waiting,
  c.ended_at IS NULL AND ${sessionIsBlocked('c.session_id')} AS blocked,
  EXISTS (SELECT FROM calls WHERE cell_id = c.id AND kind = 'write') AS has_writes`;
const CELLS = 'cells c JOIN sessions s ON s.id = c.session_id';

export interface Queued {
  /** The live worker that owns the cell's session. */
  ownerId: string | null;
}

/** Nothing if the session has ended. */
export async function insert(sql: Sql, cell: NewCellRow): Promise<Queued | undefined> {
  const [row] = await sql.query<Queued>(
    `WITH s AS (
       UPDATE sessions SET cell_count = cell_count + 1
       WHERE tenant = $1 AND id = $2 AND end_reason IS NULL RETURNING cell_count, worker_id, file_ids
     ), inserted AS (
       INSERT INTO cells
         (tenant, session_id, id, run_id, key_id, roles, language, sealed_code, dry_run, traceparent,
          number, file_ids)
       SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, cell_count, file_ids FROM s
       ON CONFLICT (id) DO NOTHING
     )
     SELECT ${LIVE_OWNER} AS owner_id FROM s`,
    [
      ...[sql.tenant, cell.sessionId, cell.id, cell.runId, cell.keyId, cell.roles],
      ...[cell.language, SEALED.code.seal(sql, cell.id, cell.code), cell.dryRun, traceparent()],
    ],
  );
  return row;
}

export async function find(sql: Sql, id: string): Promise<CellRow | undefined> {
  return (await findMany(sql, [id]))[0];
}

export function findMany(sql: Sql, ids: string[]): Promise<CellRow[]> {
  const one = `SELECT ${CELL_COLUMNS} FROM ${CELLS} WHERE c.tenant = $1 AND c.id = wanted`;
  return sql.query(eachOf(one), [sql.tenant, ids]);
}

export function listOfRun(sql: Sql, runId: string): Promise<CellRow[]> {
  return sql.query(
    `SELECT ${CELL_COLUMNS} FROM ${CELLS} WHERE c.tenant = $1 AND c.run_id = $2 ORDER BY c.number`,
    [sql.tenant, runId],
  );
}

export interface OpenCell extends Pick<CellRow, 'id' | 'sessionId' | 'status'> {
  attempts: number;
  ownerId: string | null;
  mustStop: boolean;
  /** A live worker is running it. */
  inHand: boolean;
  ageMs: number;
}

/** Open cells that need a worker or must stop: the whole tenant's, or one session's with any that runs. */
export function listOpen(sql: Sql, sessionId?: string): Promise<OpenCell[]> {
  return sql.query(
    `SELECT c.id, c.session_id, c.status, c.attempts, ${LIVE_OWNER} AS owner_id,
       c.cancel_requested OR s.end_reason IS NOT NULL AS must_stop,
       c.status = 'running' AND c.fence = s.fence AND ${LIVE_OWNER} IS NOT NULL AS in_hand,
       (extract(epoch FROM now() - c.created_at) * 1000)::bigint AS age_ms
     FROM ${CELLS}
     WHERE c.tenant = $1 AND c.ended_at IS NULL AND ($2::uuid IS NULL OR c.session_id = $2)
       AND (c.status = 'running' AND $2 IS NOT NULL OR c.cancel_requested OR s.end_reason IS NOT NULL
         OR NOT EXISTS (
           SELECT FROM cells c
           WHERE c.tenant = $1 AND c.session_id = s.id AND c.ended_at IS NULL AND ${STILL_WAITS}
         ))
     ORDER BY c.created_at LIMIT 1000`,
    [sql.tenant, sessionId],
  );
}

export async function requestCancel(sql: Sql, id: string): Promise<void> {
  await sql.query(
    'UPDATE cells SET cancel_requested = true WHERE tenant = $1 AND id = $2 AND ended_at IS NULL',
    [sql.tenant, id],
  );
}

/** Ends a cell that no worker has in hand, unless one has claimed it since it was read. */
export async function end(
  sql: Sql,
  { id, attempts }: OpenCell,
  status: Status,
  result: CellResult,
): Promise<boolean> {
  const rows = await sql.query(
    `WITH ended AS (
       UPDATE cells c SET status = $4, sealed_result = $5, sealed_progress = NULL, ended_at = now(),
         parent_id = (SELECT head_cell_id FROM sessions WHERE id = c.session_id)
       WHERE tenant = $1 AND id = $2 AND attempts = $3 AND ended_at IS NULL RETURNING id
     ), ${VOID_OPEN_WRITES}
     SELECT FROM ended`,
    [sql.tenant, id, attempts, status, SEALED.result.seal(sql, id, result)],
  );
  return rows.length > 0;
}

export function statusOf({ status, waiting, result }: CellRow): Status {
  if (waiting && !result) return waiting.kind === 'write' ? 'waiting_approval' : 'in_doubt';
  return status === 'parked' ? 'running' : status;
}

export function present(row: CellRow, changes: Cell['changes']): Cell {
  const { id, sessionId, runId, language, code, waiting } = row;
  const result = row.result ?? { ...emptyResult(), ...row.progress };
  const cell = { id, sessionId, runId: runId ?? undefined, status: statusOf(row), language, code };
  return { ...cell, facts: [], ...result, approvalId: waiting?.id, changes };
}
