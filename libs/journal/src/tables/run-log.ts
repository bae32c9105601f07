import type { RunEvent } from '@bx/contract';
import { SEALED, type Sql } from '@bx/runtime';

const EVENTS_PER_READ = 50;

/** A session's whole conversation, over all its runs. */
export async function conversation<Turn>(sql: Sql, sessionId: string): Promise<Turn[]> {
  const rows = await sql.query<{ body: Turn }>(
    `SELECT ${SEALED.turn.of()} FROM turns WHERE tenant = $1 AND session_id = $2 ORDER BY seq`,
    [sql.tenant, sessionId],
  );
  return rows.map(({ body }) => body);
}

/** Call with the run's row locked, which keeps the numbers gapless. */
export async function appendEvent(sql: Sql, runId: string, event: RunEvent): Promise<void> {
  await sql.query(
    `INSERT INTO run_events (tenant, run_id, seq, sealed_body)
     SELECT $1, $2, coalesce(max(seq), 0) + 1, $3 FROM run_events WHERE run_id = $2`,
    [sql.tenant, runId, SEALED.event.seal(sql, runId, event)],
  );
}

export function eventsAfter(
  sql: Sql,
  runId: string,
  seq: number,
): Promise<{ seq: number; body: RunEvent }[]> {
  return sql.query(
    `SELECT seq, ${SEALED.event.of()} FROM run_events WHERE tenant = $1 AND run_id = $2 AND seq > $3
     ORDER BY seq LIMIT ${EVENTS_PER_READ}`,
    [sql.tenant, runId, seq],
  );
}
