import { approvals } from '@bx/governance';
import type { calls } from '@bx/journal';
import type { Call } from '../call.js';
import type { CallFailure } from '../failure.js';

/** Resolves when the write may go: to nothing, or to the reason why it may not. */
export async function awaitApproval(
  call: Call,
  row: calls.CallRow,
): Promise<CallFailure | undefined> {
  const callId = row.askedWith ?? row.id;
  const approval = await awaitAnswer(call, { callId, kind: 'write', sends: 0 });
  if (!approval || approval.status === 'approved') return undefined;
  if (approval.status !== 'rejected') {
    return { code: 'expired', message: 'Nobody approved this in time. Nothing was sent.' };
  }
  const { subject, comment } = approval.decisions.at(-1) ?? {};
  const message = `${subject} rejected this${comment ? `: ${comment}` : '.'}`;
  return { code: 'rejected', message, details: { comment } };
}

/**
 * Waits for a person's answer, if one was asked for. Meanwhile the cell rests. If it has to give
 * up its sandbox, a replay brings it back to this line. The code has no say in either.
 */
export async function awaitAnswer(
  { wakeups, directory, identity, cell }: Call,
  question: Pick<approvals.ApprovalRow, 'callId' | 'kind' | 'sends'>,
): Promise<approvals.ApprovalRow | undefined> {
  const read = (): Promise<approvals.ApprovalRow | undefined> =>
    approvals.findForCall(cell.sql, question);
  const isAnswered = (approval?: approvals.ApprovalRow): boolean => approval?.status !== 'pending';
  const first = await read();
  if (isAnswered(first)) return first;
  wakeups.wake(identity.cellId);

  const { holdMs } = directory.approvalsOf(identity.tenant);
  const hold = new AbortController();
  const timer = holdMs === undefined ? undefined : setTimeout(() => hold.abort(), holdMs);
  const until = AbortSignal.any([hold.signal, cell.ended]);
  const approval = await cell.rest
    .during(wakeups.until(question.callId, until, read, isAnswered, { mayBeLong: true }))
    .finally(() => clearTimeout(timer));
  if (!isAnswered(approval)) throw cell.interrupt('parked');
  return approval;
}
