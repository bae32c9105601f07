import { SEALED, type Sql } from '@bx/runtime';
import type { Source } from './sources-of.js';

/** A session's goals and metadata, and the code of its cells. */
export async function typedIn(sql: Sql, { id, until }: Source): Promise<string[]> {
  const ofSession = 'tenant = $1 AND session_id = $2 AND created_at <= $3';
  const rows = await sql.query<{ code: string | object }>(
    `SELECT ${SEALED.code.of()} FROM cells WHERE ${ofSession}
     UNION ALL
     SELECT ${SEALED.goal.of()} FROM runs WHERE ${ofSession}
     UNION ALL
     SELECT ${SEALED.metadata.of()} FROM metadata
     WHERE owner_id IN (SELECT id FROM runs WHERE ${ofSession} UNION ALL SELECT $2)`,
    [sql.tenant, id, until],
  );
  return rows.map(({ code }) => (typeof code === 'string' ? code : JSON.stringify(code)));
}
