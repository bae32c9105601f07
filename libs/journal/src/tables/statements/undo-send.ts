import type { Sql } from '@bx/runtime';
import { type Attempt, type CallRow, CURRENT_ATTEMPT } from '../call-row.js';

/** Takes back a `startSend` whose request never left. `call` is the write as it was before that. */
export async function undoSend(
  sql: Sql,
  { cellId, attempt }: Attempt,
  call: CallRow,
): Promise<void> {
  await sql.query(
    `UPDATE calls SET state = $5, sends = $6, first_sent_at = $7
     WHERE id = $4 AND sends = $6 + 1 AND state = 'sending' AND EXISTS (${CURRENT_ATTEMPT})`,
    [sql.tenant, cellId, attempt, call.id, call.state, call.sends, call.firstSentAt],
  );
}
