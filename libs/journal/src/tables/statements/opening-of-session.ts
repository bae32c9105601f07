import { SEALED, type Sql } from '@bx/runtime';

interface Opening {
  goal: string | null;
  code: string | null;
}

/** The first goal of a session, or else its first code. */
export async function openingOf(sql: Sql, id: string): Promise<string | undefined> {
  const [row] = await sql.query<Opening>(
    `SELECT ${SEALED.goal.of('r')}, ${SEALED.code.of('c')} FROM sessions s
     LEFT JOIN LATERAL (
       SELECT id, sealed_goal FROM runs WHERE session_id = s.id ORDER BY created_at LIMIT 1
     ) r ON true
     LEFT JOIN LATERAL (
       SELECT id, sealed_code FROM cells WHERE session_id = s.id AND r.id IS NULL ORDER BY number LIMIT 1
     ) c ON true
     WHERE s.tenant = $1 AND s.id = $2`,
    [sql.tenant, id],
  );
  return row?.goal ?? row?.code ?? undefined;
}
