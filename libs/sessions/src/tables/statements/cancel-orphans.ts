import type { Sql } from '@bx/runtime';

/**
 * Cancels the runs whose answers nobody can still want, and returns their ids. Those of a failed
 * cell go on while its run does, because the repair will ask for them again.
 */
export async function cancelOrphans(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `UPDATE runs SET cancel_requested = true WHERE id IN (
       SELECT id FROM runs child
       WHERE tenant = $1 AND tree_id IS NOT NULL AND ended_at IS NULL AND NOT cancel_requested
         AND NOT EXISTS (
           SELECT FROM tasks t JOIN cells c ON c.id = t.cell_id
           WHERE t.run_id = child.id AND NOT c.cancel_requested AND (c.ended_at IS NULL
             OR c.status = 'failed'
               AND EXISTS (SELECT FROM runs WHERE id = c.run_id AND ended_at IS NULL))
         )
       FOR NO KEY UPDATE SKIP LOCKED
     ) RETURNING id`,
    [sql.tenant],
  );
  return rows.map(({ id }) => id);
}
