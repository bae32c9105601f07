import type { Sql } from '@bx/runtime';
import { TaskEntity } from './task.entity.js';

export { cancelOrphans } from './statements/cancel-orphans.js';
export { findUnrepaired } from './statements/find-unrepaired-task.js';

export type Task = Omit<TaskEntity, 'tenant'>;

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
  await sql.repository(TaskEntity).insert({ tenant: sql.tenant, callId, cellId, runId });
}

export async function runOf(sql: Sql, callId: string): Promise<string> {
  const task = await sql.repository(TaskEntity).findOneBy({ tenant: sql.tenant, callId });
  if (!task) throw new Error(`The call ${callId} has no task`);
  return task.runId;
}

export async function listEnded(sql: Sql, runIds: string[]): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    'SELECT id FROM runs WHERE tenant = $1 AND id = ANY ($2) AND ended_at IS NOT NULL',
    [sql.tenant, runIds],
  );
  return rows.map(({ id }) => id);
}
