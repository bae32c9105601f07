import type { Sql } from '@bx/runtime';

/**
 * A run that a failed cell started with the same call, and that neither a successful repair nor
 * this cell has used. One that failed is tried again, unless it may have changed something.
 */
export async function findUnrepaired(
  sql: Sql,
  repair: { runId: string; cellId: string; matchKey: string },
): Promise<string | undefined> {
  const [row] = await sql.query<{ runId: string }>(
    `SELECT t.run_id FROM cells c JOIN calls k ON k.cell_id = c.id
       JOIN tasks t ON t.call_id = k.id JOIN runs r ON r.id = t.run_id
     WHERE c.tenant = $1 AND c.run_id = $2 AND c.status = 'failed' AND k.match_key = $4
       AND NOT EXISTS (
         SELECT FROM tasks used JOIN cells asker ON asker.id = used.cell_id
         WHERE used.run_id = r.id AND (asker.status = 'succeeded' OR asker.id = $3)
       )
       AND (r.status NOT IN ('failed', 'cancelled') OR EXISTS (
         SELECT FROM cells own JOIN calls made ON made.cell_id = own.id
         WHERE own.run_id = r.id AND (made.kind = 'task' OR made.state IN ('applied', 'sending'))
       ))
     ORDER BY k.seq LIMIT 1`,
    [sql.tenant, repair.runId, repair.cellId, sql.sealer.disguise(repair.matchKey)],
  );
  return row?.runId;
}
