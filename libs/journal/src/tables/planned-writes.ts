// A planned write is `pending` until the cell makes it, when it is `done` and the real write takes
// its place. If the cell never does, it is `not_sent`.

import { Any, type Sql } from '@bx/runtime';
import { type CallRow, COLUMNS } from './call-row.js';
import { CallEntity } from './call.entity.js';

export function listOpen(
  sql: Sql,
  cellId: string,
): Promise<(CallRow & Pick<CallEntity, 'isAgain'>)[]> {
  return sql.query(
    `SELECT ${COLUMNS}, k.is_again FROM calls k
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
  await sql
    .repository(CallEntity)
    .update({ tenant: sql.tenant, id: Any(ids), state: 'pending' }, { state: 'not_sent' });
}

/** Keeps why a planned write will be dropped, for those who approved it. */
export async function explain(sql: Sql, id: string, sealedOutcome: Buffer): Promise<void> {
  await sql
    .repository(CallEntity)
    .update({ tenant: sql.tenant, id, state: 'pending' }, { sealedOutcome });
}

/** The write that was made for this plan, or the id itself if it is no plan's. */
export async function realIdOf(sql: Sql, id: string): Promise<string> {
  const where = { tenant: sql.tenant, planId: id };
  const real = await sql.repository(CallEntity).findOne({ select: { id: true }, where });
  return real?.id ?? id;
}
