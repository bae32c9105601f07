import { type Json, scalarText } from '@bx/contract';
import { calls, type inputRequests } from '@bx/journal';
import { UpstreamError } from '@bx/plugin';
import { type Call, maskerFor } from '../call.js';
import { awaitInput } from './await-input.js';

/** For a journalled call. Only a write that a person has had sent again gets a second request. */
export async function askCaller(
  call: Call,
  wanted: Omit<inputRequests.Wanted, 'key'>,
): Promise<Json> {
  const { sends } = await calls.get(call.cell.sql, call.id);
  const answer = await awaitInput(call, { ...wanted, key: `${call.id} ${sends}` });
  if ('result' in answer) return answer.result;
  const message = scalarText(maskerFor(call).mask(answer.error));
  throw new UpstreamError(message, { mayHaveActed: false }, 'caller_error');
}
