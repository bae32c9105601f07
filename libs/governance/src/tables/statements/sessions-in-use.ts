import { workers } from '@bx/journal';
import type { Sql } from '@bx/runtime';

/** Sessions that hold a sandbox or are about to. An idle one has been put away, and costs nothing. */
export async function sessionsInUse(
  sql: Sql,
  idleMs: number,
  wantedId?: string,
): Promise<{ count: number; hasWanted: boolean }> {
  const [row] = await sql.query<{ count: number; hasWanted: boolean }>(
    `SELECT count(*), coalesce(bool_or(id = $3), false) AS has_wanted FROM sessions
     WHERE tenant = $1 AND end_reason IS NULL AND parent_session_id IS NULL
     AND (NOT is_single_use OR id IN (SELECT session_id FROM cells WHERE tenant = $1 AND ended_at IS NULL))
     AND id IN (
       SELECT id FROM sessions WHERE tenant = $1 AND end_reason IS NULL
         AND created_at > now() - $2 * interval '1 millisecond'
       UNION SELECT id FROM sessions s
         WHERE tenant = $1 AND worker_id IS NOT NULL AND ${workers.LIVE_OWNER} IS NOT NULL
       UNION SELECT session_id FROM cells WHERE tenant = $1 AND ended_at IS NULL
       UNION SELECT session_id FROM runs WHERE tenant = $1 AND ended_at IS NULL
     )`,
    [sql.tenant, idleMs, wantedId],
  );
  return row ?? { count: 0, hasWanted: false };
}
