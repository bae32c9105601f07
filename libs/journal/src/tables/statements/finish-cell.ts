import type { CellResult, Status } from '@bx/contract';
import { SEALED, type Sql } from '@bx/runtime';
import { VOID_OPEN_WRITES } from '../cell-row.js';
import type { Clock } from '../history.js';
import type { ClaimedCell } from './claim-next-cell.js';

export interface Ending {
  status: Status;
  result: CellResult;
  /** The state that the cell ran on. It stays the session's head unless the cell is kept. */
  parentId: string | null;
  kept?: { outputSha256: Buffer; clock?: Clock };
}

/** Clauses for a WITH. Reading the one row of the last, `done`, makes all their changes. */
export interface Act {
  clauses: string;
  values: unknown[];
}

// The session is locked before the cell, in the same order as a claim locks them.
const CLAUSES = `session AS (
    SELECT id FROM sessions WHERE tenant = $1 AND id = $9 FOR NO KEY UPDATE
  ), ended AS (
    UPDATE cells SET status = $4, sealed_result = $5, ended_at = now(), parent_id = $6,
      sealed_output_digest = $7, sealed_clock = $8, sealed_progress = NULL
    WHERE id = $2 AND attempts = $3 AND ended_at IS NULL AND session_id = (SELECT id FROM session)
    RETURNING id, session_id, CASE WHEN sealed_output_digest IS NULL THEN parent_id ELSE id END AS head
  ), moved AS (
    UPDATE sessions s SET head_cell_id = ended.head FROM ended WHERE s.id = ended.session_id
    RETURNING s.id
  ), ${VOID_OPEN_WRITES}, done AS MATERIALIZED (
    SELECT count(*) FROM (
      TABLE moved UNION ALL TABLE voided UNION ALL TABLE withdrawn UNION ALL TABLE unsent
    ) changed
  )`;

/** Stores a result and moves the session's head, unless a later attempt has taken over. */
export function finishing(
  sql: Sql,
  cell: ClaimedCell,
  { status, result, parentId, kept }: Ending,
): Act {
  const values = [
    ...[sql.tenant, cell.id, cell.attempt, status],
    SEALED.result.seal(sql, cell.id, result),
    parentId,
    SEALED.outputDigest.seal(sql, cell.id, kept?.outputSha256.toString('hex')),
    SEALED.cellClock.seal(sql, cell.id, kept?.clock),
    cell.sessionId,
  ];
  return { clauses: CLAUSES, values };
}

export async function finish(sql: Sql, cell: ClaimedCell, ending: Ending): Promise<void> {
  await sql.query(`WITH ${CLAUSES} SELECT FROM done`, finishing(sql, cell, ending).values);
}
