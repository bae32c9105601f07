import type { Sql } from './database.js';

/** Until the transaction ends, nobody else adds to these totals. */
export async function lock(sql: Sql, totalKeys: string[]): Promise<void> {
  // One order for everyone, so that two transactions cannot wait for each other.
  for (const key of [...new Set(totalKeys)].sort()) {
    await sql.query(`SELECT pg_advisory_xact_lock(hashtextextended('bx total ' || $1 || $2, 0))`, [
      sql.tenant,
      key,
    ]);
  }
}

/** Adds a write to a total, and returns it. Writes that were not applied have dropped out. */
export async function add(
  sql: Sql,
  totalKey: string,
  callId: string,
  amount: number,
): Promise<number> {
  const [row] = await sql.query<{ total: string }>(
    `WITH added AS (INSERT INTO reservations VALUES ($1, $2, $3, $4))
     SELECT coalesce(sum(amount), 0) + $4 AS total FROM reservations r JOIN calls k ON k.id = r.call_id
     WHERE r.tenant = $1 AND total_key = $2 AND k.state IN ('pending', 'sending', 'applied')`,
    [sql.tenant, totalKey, callId, amount],
  );
  return Number(row?.total);
}
