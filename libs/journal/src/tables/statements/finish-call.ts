import type { Sql } from '@bx/runtime';
import type { CallRow } from '../call-row.js';
import type { CallState } from '../call.entity.js';
import { IS_STILL_OPEN } from '../cell-row.js';

/**
 * The first outcome stands. False if the call already had one, or was sent again meanwhile. Its
 * unsent parts are dropped, and so are the requests for which nothing else waits.
 */
export async function finish(
  sql: Sql,
  { id, sends }: Pick<CallRow, 'id' | 'sends'>,
  state: CallState,
  sealedOutcome: Buffer,
): Promise<boolean> {
  const rows = await sql.query(
    `WITH finished AS (
       UPDATE calls SET state = $4, sealed_outcome = $5, finished_at = clock_timestamp()
       WHERE tenant = $1 AND id = $2 AND state IN ('pending', 'sending')
         AND (sends = $3 OR $4 = 'applied')
       RETURNING id, asked_with
     ), dropped AS (
       UPDATE calls SET state = 'not_sent'
       WHERE parent_id = (SELECT id FROM finished) AND state = 'pending'
     ), voided AS (
       UPDATE approvals a SET status = 'void' FROM finished
       WHERE a.call_id IN (finished.id, finished.asked_with) AND ${IS_STILL_OPEN}
         AND CASE a.kind WHEN 'in_doubt' THEN a.call_id = $2 ELSE NOT EXISTS (
           SELECT FROM calls
           WHERE asked_with = a.call_id AND id <> $2 AND state IN ('pending', 'sending')
         ) END
     )
     SELECT FROM finished`,
    [sql.tenant, id, sends, state, sealedOutcome],
  );
  return rows.length > 0;
}
