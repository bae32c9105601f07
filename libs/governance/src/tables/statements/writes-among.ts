import type { Sql } from '@bx/runtime';

/** Those of these calls that the journal holds as writes. */
export async function writesAmong(sql: Sql, callIds: string[]): Promise<Set<string>> {
  const rows = await sql.query<{ id: string }>(
    `SELECT id FROM calls WHERE tenant = $1 AND id = ANY ($2::uuid[]) AND kind = 'write'`,
    [sql.tenant, callIds],
  );
  return new Set(rows.map(({ id }) => id));
}
