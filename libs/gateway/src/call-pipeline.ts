import { BxError } from '@bx/errors';
import type { CallOutcome } from '@bx/journal';
import { assertOwnFailure, type Call, journalFinished, maskerFor, recordFor } from './call.js';
import { markDecimals } from './decimals.js';
import { failureOf } from './failure.js';
import { authorize } from './permitted-call.js';
import { releaseList } from './release-list.js';
import { CHANGE_SET, performChangeSet } from './writes/change-set.js';
import { performWrite } from './writes/single-write.js';
import { abandonWrite } from './writes/write-outcome.js';

/** Refusals past the budget are audited too, so code that ignores them is finally cut off. */
const REFUSALS_PAST_BUDGET = 100;

/** One call, from the socket to the business system and back. `number` counts the cell's calls. */
export async function performCall(call: Call, number: number): Promise<CallOutcome> {
  const { identity, rights, limits } = call;
  if (number > limits.maxCalls + REFUSALS_PAST_BUDGET) throw callLimit(call);
  const record = recordFor(call, call);
  const masker = maskerFor(call);

  try {
    // Budget, policy and arguments
    if (number > limits.maxCalls && !call.unfinished) throw callLimit(call);
    if (call.name === CHANGE_SET) return await performChangeSet(call);
    const permitted = authorize(call, call.name, call.args);

    // A write has its own steps: approval, intent, and settling what became of it.
    if (permitted.operation.effect === 'write') return await performWrite(call, permitted);
    const { first, operation } = permitted;
    const reply = await permitted.send({
      ...identity,
      callId: call.id,
      signal: call.peer.signal,
      first,
    });

    // Mask, audit, journal, and only then release.
    if (reply.kind === 'list')
      return await releaseList(call, permitted, reply.pages, masker, record);
    if (reply.kind !== 'value' && !rights.masks.isEmpty) {
      throw new BxError(
        'denied',
        `${call.name} answered with ${reply.kind === 'file' ? 'a file' : 'text'}, which cannot be masked.`,
      );
    }
    const result = masker.mask(reply.value);
    await record.succeeded(result, masker.maskedFields);
    return await journalFinished(call, { result: markDecimals(result, operation) });
  } catch (error) {
    assertOwnFailure(error);
    const failure = failureOf(call, error);
    await record.failed(failure);
    if (call.unfinished) return abandonWrite(call, call.unfinished, failure);
    // A read that its caller gave up on has no outcome to replay.
    return error.code === 'cancelled'
      ? { error: failure }
      : journalFinished(call, { error: failure });
  }
}

function callLimit({ limits }: Call): BxError {
  const message = `A cell may make ${limits.maxCalls} calls. Fetch one list, not one record at a time.`;
  return new BxError('call_limit', message);
}
