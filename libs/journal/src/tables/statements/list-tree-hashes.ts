import type { Sql } from '@bx/runtime';

/** The hashes by which a tree's calls are found, as they are stored: disguised. */
export async function listHashes(
  sql: Sql,
  rootSessionId: string,
  limit: number,
): Promise<string[]> {
  const rows = await sql.query<{ hash: string }>(
    `SELECT hash FROM sessions s JOIN cells c ON c.session_id = s.id JOIN calls k ON k.cell_id = c.id,
       unnest(ARRAY[k.fingerprint, k.outline, k.record_key]) AS hash
     WHERE s.tenant = $1 AND (s.id = $2 OR s.root_id = $2) AND hash IS NOT NULL LIMIT $3`,
    [sql.tenant, rootSessionId, limit],
  );
  return rows.map(({ hash }) => hash);
}
