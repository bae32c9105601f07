import type { Sql } from '@bx/runtime';

/** The run's cells, and the earlier ones that their variables came from. Parents come first. */
export function listBehind(sql: Sql, runId: string): Promise<{ id: string }[]> {
  return sql.query(
    `WITH RECURSIVE needed AS (
       SELECT id, parent_id FROM cells WHERE tenant = $1 AND run_id = $2
       UNION
       SELECT c.id, c.parent_id FROM cells c JOIN needed ON c.id = needed.parent_id
     )
     SELECT c.id FROM needed JOIN cells c USING (id) JOIN sessions s ON s.id = c.session_id
     ORDER BY s.seq, c.number`,
    [sql.tenant, runId],
  );
}
