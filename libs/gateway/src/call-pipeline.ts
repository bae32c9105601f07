import { BxError } from '@bx/contract';
import type { CallOutcome } from '@bx/journal';
import { describeSpan } from '@bx/runtime';
import { assertOwnFailure, type Call, journalFinished, recordFor } from './call.js';
import { failureOf } from './failure.js';
import { performRead } from './perform-read.js';
import { authorize, lookUpTokens } from './permitted-call.js';
import { assertStanding } from './standing.js';
import { isTask, performTask } from './tasks/task-call.js';
import { batchOfOne, isBatch, readBatch } from './writes/batch.js';
import { performWrites } from './writes/perform-writes.js';
import { abandonWrite } from './writes/write-outcome.js';

/** Refusals past the budget are audited too, so code that ignores them is finally cut off. */
const REFUSALS_PAST_BUDGET = 100;

/** How many requests of this one's kind the cell has made, this one included. */
export interface Tally {
  kind: 'calls' | 'writes';
  number: number;
}

/** One call, from the socket to the business system and back. */
export async function performCall(call: Call, { kind, number }: Tally): Promise<CallOutcome> {
  const budget = kind === 'writes' ? call.limits.maxChanges : call.limits.maxCalls;
  if (number > budget + REFUSALS_PAST_BUDGET) throw callLimit(kind, budget);
  const record = recordFor(call, call);

  try {
    if (number > budget && !call.unfinished) throw callLimit(kind, budget);
    await assertStanding(call);
    if (isTask(call.name)) return await performTask(call);

    const known = await lookUpTokens(call);
    if (isBatch(call.name)) return await performWrites(readBatch(call, call.name, known));
    const permitted = authorize(call, known);
    // Only now is the name known to be the catalog's, and not any text that the code chose.
    describeSpan({ 'bx.operation': permitted.operation.name, 'bx.call.id': call.id });

    return permitted.operation.effect === 'write'
      ? await performWrites(batchOfOne(call, permitted))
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

function callLimit(kind: Tally['kind'], budget: number): BxError {
  const message =
    kind === 'writes'
      ? `A cell may make ${budget} single writes.`
      : `A cell may make ${budget} calls. Fetch one list, not one record at a time.`;
  return new BxError('call_limit', message);
}
