import { type Cell, type CellResult, emptyResult, type Status } from '@bx/api';
import type { Sql } from './database.js';
import { LIVE_OWNER } from './workers.js';

export interface CellRow {
  id: string;
  sessionId: string;
  runId: string | null;
  number: number;
  subject: string;
  agent: string;
  language: string;
  code: string;
  status: Status;
  result: CellResult | null;
}

export interface NewCellRow {
  id: string;
  sessionId: string;
  runId?: string;
  keyId: string;
  roles: string[];
  language: string;
  code: string;
}

export const CELL_COLUMNS = `c.id, c.session_id, c.run_id, c.number, s.subject, s.agent,
  c.language, c.code, c.status, c.result`;
const CELLS = 'cells c JOIN sessions s ON s.id = c.session_id';

/** Queues a cell, and says which live worker owns its session. Nothing if the session has ended. */
export async function insert(
  sql: Sql,
  cell: NewCellRow,
): Promise<{ ownerId: string | null } | undefined> {
  const [row] = await sql.query<{ ownerId: string | null }>(
    `WITH s AS (
       UPDATE sessions SET cell_count = cell_count + 1
       WHERE tenant = $1 AND id = $2 AND end_reason IS NULL RETURNING cell_count, worker_id
     ), inserted AS (
       INSERT INTO cells (tenant, session_id, id, run_id, key_id, roles, language, code, number)
       SELECT $1, $2, $3, $4, $5, $6, $7, $8, cell_count FROM s ON CONFLICT (id) DO NOTHING
     )
     SELECT ${LIVE_OWNER} AS owner_id FROM s`,
    [
      sql.tenant,
      cell.sessionId,
      cell.id,
      cell.runId,
      cell.keyId,
      cell.roles,
      cell.language,
      JSON.stringify(cell.code),
    ],
  );
  return row;
}

export async function find(sql: Sql, id: string): Promise<CellRow | undefined> {
  const [row] = await sql.query<CellRow>(
    `SELECT ${CELL_COLUMNS} FROM ${CELLS} WHERE c.tenant = $1 AND c.id = $2`,
    [sql.tenant, id],
  );
  return row;
}

export function listOfRun(sql: Sql, runId: string): Promise<CellRow[]> {
  return sql.query(
    `SELECT ${CELL_COLUMNS} FROM ${CELLS} WHERE c.tenant = $1 AND c.run_id = $2 ORDER BY c.number`,
    [sql.tenant, runId],
  );
}

export interface OpenCell extends CellRow {
  ownerId: string | null;
  mustStop: boolean;
  /** Running under a lease that has lapsed or passed to another worker. */
  orphaned: boolean;
  ageMs: number;
}

/** Cells that have not ended: one session's, or the whole tenant's. */
export function listOpen(sql: Sql, sessionId?: string): Promise<OpenCell[]> {
  return sql.query(
    `SELECT ${CELL_COLUMNS}, ${LIVE_OWNER} AS owner_id,
       c.cancel_requested OR s.end_reason IS NOT NULL AS must_stop,
       c.status = 'running' AND (c.fence <> s.fence OR ${LIVE_OWNER} IS NULL) AS orphaned,
       (extract(epoch FROM now() - c.created_at) * 1000)::bigint AS age_ms
     FROM ${CELLS}
     WHERE c.tenant = $1 AND c.ended_at IS NULL AND ($2::uuid IS NULL OR c.session_id = $2)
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

/** Ends a cell unless its status has changed since it was read. */
export async function end(
  sql: Sql,
  cell: Pick<CellRow, 'id' | 'status'>,
  status: Status,
  result: CellResult,
): Promise<boolean> {
  const rows = await sql.query(
    `UPDATE cells SET status = $4, result = $5, ended_at = now()
     WHERE tenant = $1 AND id = $2 AND status = $3 AND ended_at IS NULL RETURNING id`,
    [sql.tenant, cell.id, cell.status, status, JSON.stringify(result)],
  );
  return rows.length > 0;
}

export function present({ id, sessionId, runId, status, language, code, result }: CellRow): Cell {
  const cell = { id, sessionId, runId: runId ?? undefined, status, language, code };
  return { ...cell, ...(result ?? emptyResult()) };
}
