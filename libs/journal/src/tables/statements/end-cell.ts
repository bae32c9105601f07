import type { CellResult, Status } from '@bx/contract';
import { SEALED, type Sql } from '@bx/runtime';
import { VOID_OPEN_WRITES } from '../cell-row.js';
import type { OpenCell } from './list-open-cells.js';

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
