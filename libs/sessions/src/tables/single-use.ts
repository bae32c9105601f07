// Sessions that bx opens for one cell of its own making. No caller knows that they should end them.

import type { sessions } from '@bx/journal';
import type { Sql } from '@bx/runtime';

export async function mark(sql: Sql, id: string): Promise<void> {
  await sql.query('UPDATE sessions SET is_single_use = true WHERE tenant = $1 AND id = $2', [
    sql.tenant,
    id,
  ]);
}

/** Those that are still open, although their cell has ended. */
export function listSpent(
  sql: Sql,
): Promise<Pick<sessions.SessionRow, 'id' | 'subject' | 'onBehalfOf' | 'agent'>[]> {
  return sql.query(
    `SELECT id, subject, on_behalf_of, agent FROM sessions s
     WHERE tenant = $1 AND is_single_use AND end_reason IS NULL
       AND NOT EXISTS (SELECT FROM cells WHERE tenant = $1 AND session_id = s.id AND ended_at IS NULL)`,
    [sql.tenant],
  );
}
