import { type Cell, type CellQuery, emptyResult, type Status } from '@bx/contract';
import { eachOf, IsNull, SEALED, type Sql } from '@bx/runtime';
import { type CellRow, CELLS, FACT_COLUMNS, sessionIsBlocked } from './cell-row.js';
import { CellEntity } from './cell.entity.js';
import type { Clock } from './history.js';

export { type CellFacts, type CellRow, sessionIsBlocked } from './cell-row.js';
export { end } from './statements/end-cell.js';
export { listBehind } from './statements/list-cells-behind.js';
export { type OpenCell, listOpen } from './statements/list-open-cells.js';
export { type NewCellRow, type Queued, insert } from './statements/queue-cell.js';

const CELL_COLUMNS = `${FACT_COLUMNS}, c.status, ${SEALED.result.of('c')}, ${SEALED.printed.of('c')},
  (SELECT json_build_object('id', id, 'kind', kind) FROM approvals
   WHERE c.attempts > 0 AND id = (SELECT awaited_approval(c.id))) AS waiting,
  CASE WHEN c.ended_at IS NULL AND c.attempts > 0 THEN awaited_inputs(c.id) END AS request_ids,
  c.ended_at IS NULL AND ${sessionIsBlocked('c.session_id')} AS blocked,
  EXISTS (SELECT FROM calls WHERE cell_id = c.id AND kind = 'write') AS has_writes`;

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

export function listOfSession(
  sql: Sql,
  sessionId: string,
  { byHand = false, cursor, limit }: CellQuery,
): Promise<(CellRow & { seq: number })[]> {
  return sql.query(
    `SELECT ${CELL_COLUMNS}, c.number AS seq FROM ${CELLS}
     WHERE c.tenant = $1 AND c.session_id = $2 AND c.number > $3::bigint AND NOT ($4 AND c.run_id IS NOT NULL)
     ORDER BY c.number LIMIT $5`,
    [sql.tenant, sessionId, cursor ?? -1, byHand, limit + 1],
  );
}

export async function requestCancel(sql: Sql, id: string): Promise<void> {
  await sql
    .repository(CellEntity)
    .update({ tenant: sql.tenant, id, endedAt: IsNull() }, { cancelRequested: true });
}

export function statusOf({ status, waiting, requestIds, result }: CellRow): Status {
  if (requestIds) return 'waiting_input';
  if (waiting && !result) return waiting.kind === 'write' ? 'waiting_approval' : 'in_doubt';
  return status === 'parked' ? 'running' : status;
}

export function present(row: CellRow, changes: Cell['changes']): Cell {
  const { id, sessionId, runId, language, code, waiting } = row;
  const result = row.result ?? { ...emptyResult(), ...row.progress };
  const cell = { id, sessionId, runId: runId ?? undefined, status: statusOf(row), language, code };
  return { ...cell, facts: [], ...result, approvalId: waiting?.id, changes };
}

export interface RecordedCell
  extends
    Pick<CellEntity, 'id' | 'sessionId' | 'runId' | 'parentId' | 'number' | 'seed' | 'fileIds'>,
    Pick<CellRow, 'language' | 'code' | 'result'> {
  status: Status;
  clock: Clock | null;
  completed: boolean;
}

/** A cell that has ended, with all that a replay needs. */
export async function getRecorded(sql: Sql, id: string): Promise<RecordedCell> {
  const [row] = await sql.query<RecordedCell>(
    `SELECT id, session_id, run_id, parent_id, number, status, language, ${SEALED.code.of()},
       ${SEALED.result.of()}, seed, file_ids, ${SEALED.cellClock.of()},
       sealed_output_digest IS NOT NULL AS completed
     FROM cells WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  if (!row) throw new Error(`There is no cell ${id}`);
  return row;
}
