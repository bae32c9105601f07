import type { WriteRequest } from '@bx/journal';
import { Any, type Sql } from '@bx/runtime';
import { PlantedValueEntity } from './planted-value.entity.js';

export interface Planting {
  mark: string;
  callId: string;
  operation: string;
}

export async function find(sql: Sql, marks: string[]): Promise<Planting[]> {
  if (marks.length === 0) return [];
  return sql.query(
    `SELECT p.mark, p.call_id, k.operation FROM planted_values p JOIN calls k ON k.id = p.call_id
     WHERE p.tenant = $1 AND p.mark = ANY ($2)`,
    [sql.tenant, marks],
  );
}

/** Must be committed before the write is sent, since from then on anyone can read it back. */
export async function record(
  sql: Sql,
  callId: string,
  { plants, lifts }: Pick<WriteRequest, 'plants' | 'lifts'>,
): Promise<void> {
  if (lifts)
    await sql.repository(PlantedValueEntity).delete({ tenant: sql.tenant, mark: Any(lifts) });
  if (!plants) return;
  // In order, so that two writes cannot each hold a row that the other waits for.
  await sql.query(
    `INSERT INTO planted_values (tenant, call_id, mark)
     SELECT $1, $2, mark FROM unnest($3::text[]) mark ORDER BY mark
     ON CONFLICT (tenant, mark) DO UPDATE SET call_id = excluded.call_id`,
    [sql.tenant, callId, plants],
  );
}
