import type { Sql } from '@bx/runtime';
import { type Attempt, type CallRow, COLUMNS, CURRENT_ATTEMPT, IS_STRUCK } from '../call-row.js';

/**
 * The right to send a write once more. Of several who saw the same `sends`, one gets it. `expected`
 * is what the write should leave of its record.
 */
export async function startSend(
  sql: Sql,
  { cellId, attempt }: Attempt,
  call: CallRow,
  expected?: { recordKey: string; sealedPrint: Buffer },
): Promise<CallRow | undefined> {
  const [row] = await sql.query<CallRow>(
    `UPDATE calls k
     SET state = 'sending', sends = sends + 1, first_sent_at = coalesce(first_sent_at, now()),
       record_key = coalesce($6, record_key), sealed_print = coalesce($7, sealed_print)
     WHERE id = $4 AND sends = $5 AND (state = 'sending' OR state = 'pending' AND NOT ${IS_STRUCK})
       AND EXISTS (${CURRENT_ATTEMPT})
     RETURNING ${COLUMNS}`,
    [
      ...[sql.tenant, cellId, attempt, call.id, call.sends],
      ...[expected && sql.sealer.disguise(expected.recordKey), expected?.sealedPrint],
    ],
  );
  return row;
}
