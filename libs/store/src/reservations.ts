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

/**
 * Adds writes to a total, unless they are in it already, and returns the total that each one makes:
 * all that has been sent, and what still waits up to and including it.
 */
export async function add(
  sql: Sql,
  totalKey: string,
  amounts: Map<string, number>,
): Promise<Map<string, number>> {
  const scope = [sql.tenant, totalKey, [...amounts.keys()]];
  await sql.query(
    `INSERT INTO reservations SELECT $1, $2, * FROM unnest($3::uuid[], $4::numeric[])
     ON CONFLICT (tenant, total_key, call_id) DO UPDATE SET amount = excluded.amount
     WHERE reservations.amount <> excluded.amount`,
    [...scope, [...amounts.values()]],
  );
  const rows = await sql.query<{ id: string; total: string }>(
    `SELECT id, total FROM (
       SELECT k.id, coalesce(sum(amount) FILTER (WHERE k.state <> 'pending') OVER (), 0)
         + coalesce(sum(amount) FILTER (WHERE k.state = 'pending') OVER (ORDER BY k.seq), 0) AS total
       FROM reservations r JOIN calls k ON k.id = r.call_id
       WHERE r.tenant = $1 AND total_key = $2 AND k.state IN ('pending', 'sending', 'applied')
     ) live WHERE id IN (SELECT unnest($3::uuid[]))`,
    scope,
  );
  return new Map(rows.map(({ id, total }) => [id, Number(total)]));
}
