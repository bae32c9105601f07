import { approvals, type calls } from '@bx/store';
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
 * Waits for a person's answer, if one was asked for. After a short hold the cell is parked: its
 * sandbox goes, and a replay brings it back to this line. The code has no say in either.
 */
export async function awaitAnswer(
  { platform, directory, identity, limits, cell }: Call,
  question: Pick<approvals.ApprovalRow, 'callId' | 'kind' | 'sends'>,
): Promise<approvals.ApprovalRow | undefined> {
  const read = (): Promise<approvals.ApprovalRow | undefined> =>
    approvals.findForCall(cell.sql, question);
  const isAnswered = (approval?: approvals.ApprovalRow): boolean => approval?.status !== 'pending';
  const first = await read();
  if (isAnswered(first)) return first;
  platform.wakeups.wake(identity.cellId);

  // Holds must not add up to the cell's wall-clock ceiling.
  const timeLeft = limits.wallTimeMs / 2 - (performance.now() - cell.startedAt);
  const hold = new AbortController();
  const timer = setTimeout(
    () => hold.abort(),
    Math.max(0, Math.min(directory.approvalsOf(identity.tenant).holdMs, timeLeft)),
  );
  const approval = await platform.wakeups
    .until(question.callId, AbortSignal.any([hold.signal, cell.ended]), read, isAnswered)
    .finally(() => clearTimeout(timer));
  if (!isAnswered(approval)) throw cell.interrupt('parked');
  return approval;
}
