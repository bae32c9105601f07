import type { Sql } from '@bx/runtime';
import type { RefusedUseEntity } from './refused-use.entity.js';

const BETWEEN_RECORDS = `interval '1 minute'`;

export type Counted = Omit<RefusedUseEntity, 'tenant' | 'dueAt'>;

/** True if the key's count is now due to be recorded. */
export async function add(
  sql: Sql,
  { keyId, subject, reason, uses, latest }: Counted,
): Promise<boolean> {
  const [row] = await sql.query<{ isDue: boolean }>(
    `INSERT INTO refused_uses AS r (tenant, key_id, subject, reason, uses, latest)
     VALUES ($1, $2, $3, $4, $5, $6)
     ON CONFLICT (tenant, key_id) DO UPDATE SET uses = r.uses + $5, reason = $4, latest = $6
     RETURNING due_at <= now() AS is_due`,
    [sql.tenant, keyId, subject, reason, uses, JSON.stringify(latest)],
  );
  return row?.isDue ?? false;
}

/** Takes the counts whose minute is over, and forgets keys that have gone quiet. */
export function takeDue(sql: Sql): Promise<Counted[]> {
  return sql.query(
    `WITH due AS (
       SELECT key_id, subject, reason, uses, latest FROM refused_uses
       WHERE tenant = $1 AND due_at <= now() ORDER BY key_id FOR UPDATE
     ), quiet AS (
       DELETE FROM refused_uses
       WHERE tenant = $1 AND key_id IN (SELECT key_id FROM due WHERE uses = 0)
     ), reset AS (
       UPDATE refused_uses SET uses = 0, due_at = now() + ${BETWEEN_RECORDS}
       WHERE tenant = $1 AND key_id IN (SELECT key_id FROM due WHERE uses > 0)
     )
     SELECT * FROM due WHERE uses > 0`,
    [sql.tenant],
  );
}
