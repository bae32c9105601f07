import { SEALED, type Sql } from '@bx/runtime';
import type { Source } from './sources-of.js';

/** A session's goals and the code of its cells. */
export async function typedIn(sql: Sql, { id, until }: Source): Promise<string[]> {
  const ofSession = 'tenant = $1 AND session_id = $2 AND created_at <= $3';
  const rows = await sql.query<{ code: string }>(
    `SELECT ${SEALED.code.of()} FROM cells WHERE ${ofSession}
     UNION ALL
     SELECT ${SEALED.goal.of()} FROM runs WHERE ${ofSession}`,
    [sql.tenant, id, until],
  );
  return rows.map(({ code }) => code);
}
