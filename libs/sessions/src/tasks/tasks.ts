import type { Sql } from '@bx/runtime';

/** A call of a cell, and the run that answers it. */
export interface Task {
  callId: string;
  cellId: string;
  runId: string;
}

/** Finds the tree that a cell's tasks belong to, and holds it until the transaction ends. */
export async function lockTreeOf(
  sql: Sql,
  cellId: string,
): Promise<{ treeId: string; keyId: string }> {
  const [row] = await sql.query<{ treeId: string; keyId: string }>(
    `SELECT tree_id, key_id, pg_advisory_xact_lock(hashtextextended('tree ' || tree_id, 0))
     FROM (
       SELECT coalesce(r.tree_id, r.id, c.id) AS tree_id, c.key_id
       FROM cells c LEFT JOIN runs r ON r.id = c.run_id WHERE c.tenant = $1 AND c.id = $2
     ) cell`,
    [sql.tenant, cellId],
  );
  if (!row) throw new Error(`There is no cell ${cellId}`);
  return row;
}

/** The runs below the root, and the tokens of all of them and the root. */
export async function measureTree(
  sql: Sql,
  treeId: string,
): Promise<{ branches: number; tokens: number }> {
  const [row] = await sql.query<{ branches: number; tokens: number }>(
    `SELECT count(tree_id) AS branches, coalesce(sum(tokens), 0)::bigint AS tokens
     FROM runs WHERE tenant = $1 AND (tree_id = $2 OR id = $2)`,
    [sql.tenant, treeId],
  );
  return row ?? { branches: 0, tokens: 0 };
}

export async function insert(sql: Sql, { callId, cellId, runId }: Task): Promise<void> {
  await sql.query('INSERT INTO tasks (tenant, call_id, cell_id, run_id) VALUES ($1, $2, $3, $4)', [
    sql.tenant,
    callId,
    cellId,
    runId,
  ]);
}

export async function runOf(sql: Sql, callId: string): Promise<string> {
  const [row] = await sql.query<Task>(
    'SELECT run_id FROM tasks WHERE tenant = $1 AND call_id = $2',
    [sql.tenant, callId],
  );
  if (!row) throw new Error(`The call ${callId} has no task`);
  return row.runId;
}

/**
 * A run that a failed cell started with the same call, and that neither a successful repair nor
 * this cell has used. One that failed is tried again, unless it may have changed something.
 */
export async function findUnrepaired(
  sql: Sql,
  repair: { runId: string; cellId: string; matchKey: string },
): Promise<string | undefined> {
  const [row] = await sql.query<Task>(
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

export async function listEnded(sql: Sql, runIds: string[]): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    'SELECT id FROM runs WHERE tenant = $1 AND id = ANY ($2) AND ended_at IS NOT NULL',
    [sql.tenant, runIds],
  );
  return rows.map(({ id }) => id);
}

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
