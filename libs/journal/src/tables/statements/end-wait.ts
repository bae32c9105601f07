import type { Sql } from '@bx/runtime';
import { WAIT_IS_OVER } from '../cell-row.js';

export const WAITS = `status IN ('waiting_approval', 'waiting_input', 'in_doubt')`;

/** Shows a run, and those that wait for it, as running again once they wait for no person. */
export async function endWait(sql: Sql, id: string): Promise<void> {
  await sql.query(
    `WITH RECURSIVE line AS (
       SELECT $2::uuid AS id
       UNION
       SELECT c.run_id FROM line JOIN tasks t ON t.run_id = line.id JOIN cells c ON c.id = t.cell_id
     )
     UPDATE runs SET status = 'running'
     WHERE tenant = $1 AND id = ANY (ARRAY(SELECT id FROM line)) AND ${WAITS}
       AND ${WAIT_IS_OVER}`,
    [sql.tenant, id],
  );
}
