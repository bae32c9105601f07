import { BxError } from '@bx/contract';
import { inputRequests } from '@bx/journal';
import { UpstreamError } from '@bx/plugin';
import { AnswerWatch, type Awaited } from '../answer-watch.js';
import type { Call } from '../call.js';
import { openRequest } from './open-request.js';

const INPUTS: Awaited = {
  listEnded: inputRequests.listClosed,
  holdMs: ({ directory, identity }) => directory.approvalsOf(identity.tenant).holdMs,
};

/** Asks the cell's caller, unless an earlier attempt has, and waits for the answer. */
export async function awaitInput(
  call: Call,
  wanted: inputRequests.Wanted,
): Promise<inputRequests.Answer> {
  const { cell } = call;
  if (cell.rehearsal) throw cell.interrupt('parked');
  const id = await openRequest(call, wanted);
  await AnswerWatch.of(call, INPUTS).untilEnded(id);

  const answer = await inputRequests.takeAnswer(cell.sql, id);
  if (answer) return answer;
  if (wanted.kind === 'grant') {
    throw new BxError('expired', `Nobody connected their ${wanted.name} account in time.`);
  }
  // A caller may have done what it was asked, and lost its answer on the way.
  throw new UpstreamError('Nobody answered this in time.', { mayHaveActed: true }, 'expired');
}
