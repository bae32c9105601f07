import { BxError } from '@bx/errors';
import type { CallOutcome } from '@bx/journal';
import { describeSpan } from '@bx/tracing';
import { assertOwnFailure, type Call, journalFinished, recordFor } from './call.js';
import { failureOf } from './failure.js';
import { performRead } from './perform-read.js';
import { authorize, lookUpTokens } from './permitted-call.js';
import { assertStanding } from './standing.js';
import { isTask, performTask } from './tasks/task-call.js';
import { CHANGE_SET, performChangeSet } from './writes/change-set.js';
import { performWrite } from './writes/single-write.js';
import { abandonWrite } from './writes/write-outcome.js';

/** Refusals past the budget are audited too, so code that ignores them is finally cut off. */
const REFUSALS_PAST_BUDGET = 100;

/** One call, from the socket to the business system and back. `number` counts the cell's calls. */
export async function performCall(call: Call, number: number): Promise<CallOutcome> {
  if (number > call.limits.maxCalls + REFUSALS_PAST_BUDGET) throw callLimit(call);
  const record = recordFor(call, call);

  try {
    if (number > call.limits.maxCalls && !call.unfinished) throw callLimit(call);
    await assertStanding(call);
    if (isTask(call.name)) return await performTask(call);

    const known = await lookUpTokens(call);
    if (call.name === CHANGE_SET) return await performChangeSet(call, known);
    const permitted = authorize(call, known);
    // Only now is the name known to be the catalog's, and not any text that the code chose.
    describeSpan({ 'bx.operation': permitted.operation.name, 'bx.call.id': call.id });

    return permitted.operation.effect === 'write'
      ? await performWrite(call, permitted)
      : await performRead(call, permitted, record);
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
