// A planned write is `pending` until the cell makes it, when it is `done` and the real write takes
// its place. If the cell never does, it is `not_sent`.

import type { Sql } from '@bx/runtime';
import { type CallRow, COLUMNS } from './calls.js';

export function listOpen(sql: Sql, cellId: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k
     WHERE tenant = $1 AND cell_id = $2 AND kind = 'planned' AND state = 'pending' ORDER BY seq`,
    [sql.tenant, cellId],
  );
}

/** `made` has the id of each real write, by that of its plan. */
export async function markMade(sql: Sql, made: Map<string, string>): Promise<void> {
  if (made.size === 0) return;
  await sql.query(
    `WITH real AS (
       UPDATE calls SET plan_id = made.plan_id FROM unnest($2::uuid[], $3::uuid[]) AS made (plan_id, id)
       WHERE tenant = $1 AND calls.id = made.id
     )
     UPDATE calls SET state = 'done' WHERE tenant = $1 AND id = ANY ($2)`,
    [sql.tenant, [...made.keys()], [...made.values()]],
  );
}

export async function drop(sql: Sql, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await sql.query(
    `UPDATE calls SET state = 'not_sent' WHERE tenant = $1 AND id = ANY ($2) AND state = 'pending'`,
    [sql.tenant, ids],
  );
}

/** The write that was made for this plan, or the id itself if it is no plan's. */
export async function realIdOf(sql: Sql, id: string): Promise<string> {
  const [row] = await sql.query<{ id: string }>(
    'SELECT id FROM calls WHERE tenant = $1 AND plan_id = $2',
    [sql.tenant, id],
  );
  return row?.id ?? id;
}
