import type { Sql } from '@bx/runtime';

/**
 * Starts a session at the state after one of another's ended cells, or at its head. False if there
 * is no such cell. The snapshot that the fork may need is kept from then on.
 */
export async function fork(
  sql: Sql,
  id: string,
  sourceId: string,
  cellId?: string,
): Promise<boolean> {
  const rows = await sql.query(
    `WITH origin AS (
       SELECT s.subject, s.agent, s.sealed_read_rights, coalesce(c.number, s.cell_count) AS number,
         coalesce(c.file_ids, s.file_ids) AS file_ids, s.keyring_id, s.on_behalf_of,
         coalesce(s.root_id, s.id) AS root_id,
         CASE WHEN c.id IS NULL THEN s.head_cell_id
           WHEN c.sealed_output_digest IS NULL THEN c.parent_id ELSE c.id END AS head
       FROM sessions s LEFT JOIN cells c ON c.session_id = s.id AND c.id = $4 AND c.ended_at IS NOT NULL
       WHERE s.tenant = $1 AND s.id = $3 AND ($4::uuid IS NULL OR c.id IS NOT NULL)
     ), pinned AS (
       UPDATE snapshots p SET pinned = true FROM origin
       WHERE p.session_id = $3 AND (SELECT number FROM cells WHERE id = p.cell_id) <= origin.number
     )
     INSERT INTO sessions (tenant, id, forked_from, subject, agent, sealed_read_rights, cell_count,
       head_cell_id, file_ids, on_behalf_of, keyring_id, root_id)
     SELECT $1, $2, $3, subject, agent, sealed_read_rights, number, head, file_ids,
       on_behalf_of, keyring_id, root_id
     FROM origin RETURNING id`,
    [sql.tenant, id, sourceId, cellId],
  );
  return rows.length > 0;
}
