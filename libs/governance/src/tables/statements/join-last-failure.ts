import type { Sql } from '@bx/runtime';

/**
 * A client that names no session repairs a cell in a new one. So that session joins the tree of the
 * caller's last cell over MCP which wrote and has not succeeded, and knows what was written.
 */
export async function joinLastFailure(
  sql: Sql,
  subject: string,
  sessionId: string,
  holdMinutes: number,
): Promise<void> {
  await sql.query(
    `UPDATE sessions SET root_id = (
       SELECT coalesce(s.root_id, s.id) FROM idempotency_keys i
         JOIN cells c ON c.id = i.resource_id JOIN sessions s ON s.id = c.session_id
       WHERE i.tenant = $1 AND i.subject = $2 AND i.key BETWEEN 'mcp1' AND 'mcp2'
         AND c.status <> 'succeeded' AND coalesce(c.ended_at, now()) > now() - make_interval(mins => $4)
         AND EXISTS (
           SELECT FROM calls
           WHERE cell_id = c.id AND (kind = 'task' OR state IN ('applied', 'sending', 'repeated'))
         )
       ORDER BY c.created_at DESC LIMIT 1
     ) WHERE tenant = $1 AND id = $3`,
    [sql.tenant, subject, sessionId, holdMinutes],
  );
}
