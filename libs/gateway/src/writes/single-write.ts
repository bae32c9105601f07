import type { CallOutcome } from '@bx/journal';
import { type Call, recordFor } from '../call.js';
import type { PermittedCall } from '../permitted-call.js';
import { enterWrites } from './enter-writes.js';
import { previewOf } from './record-reads.js';
import { sendOnce } from './send-once.js';
import { awaitApproval } from './waiting.js';
import { concludeWrite } from './write-outcome.js';

/** Journal it, wait for any approval, send it once. An earlier attempt may have done any of this. */
export async function performWrite(call: Call, permitted: PermittedCall): Promise<CallOutcome> {
  if (!call.unfinished) {
    const request = call.identity.dryRun
      ? await previewOf(call, permitted)
      : { arguments: permitted.args };
    call.unfinished = await enterWrites(call, [{ id: call.id, permitted, request }]);
  }
  const row = call.unfinished;

  const refusal = await awaitApproval(call, row);
  if (!refusal) return sendOnce(call, permitted, row.id);
  await recordFor(call, call).failed(refusal);
  return concludeWrite(call, row, 'not_sent', { error: refusal });
}
