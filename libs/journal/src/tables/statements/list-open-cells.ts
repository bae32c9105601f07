import type { Sql } from '@bx/runtime';
import { type CellRow, CELLS, MUST_STOP, STILL_WAITS } from '../cell-row.js';
import { LIVE_OWNER } from '../workers.js';

export interface OpenCell extends Pick<CellRow, 'id' | 'sessionId' | 'status'> {
  attempts: number;
  ownerId: string | null;
  mustStop: boolean;
  /** A live worker is running it. */
  inHand: boolean;
  ageMs: number;
}

/** Open cells that need a worker or must stop: the whole tenant's, or one session's with any that runs. */
export function listOpen(sql: Sql, sessionId?: string): Promise<OpenCell[]> {
  return sql.query(
    `SELECT c.id, c.session_id, c.status, c.attempts, ${LIVE_OWNER} AS owner_id,
       ${MUST_STOP} AS must_stop,
       c.status = 'running' AND c.fence = s.fence AND ${LIVE_OWNER} IS NOT NULL AS in_hand,
       (extract(epoch FROM now() - c.created_at) * 1000)::bigint AS age_ms
     FROM ${CELLS}
     WHERE c.tenant = $1 AND c.ended_at IS NULL AND ($2::uuid IS NULL OR c.session_id = $2)
       AND (c.status = 'running' AND $2 IS NOT NULL OR ${MUST_STOP}
         OR NOT (
           SELECT bool_or(${STILL_WAITS}) FROM cells c
           WHERE c.tenant = $1 AND c.session_id = s.id AND c.ended_at IS NULL
         ))
     ORDER BY c.created_at LIMIT 1000`,
    [sql.tenant, sessionId],
  );
}
