import type { Approval, Requirement } from '@bx/contract';

/** What has come of a request. Once people have agreed, that is what became of its writes. */
export function standingOf({ kind, status, tally, nextId }: Approval): string {
  if (status === 'pending' && kind === 'in_doubt') return 'in_doubt';
  if (status !== 'approved' && status !== 'resend') return status;

  const { pending = 0, sending = 0, applied = 0, repeated = 0, failed = 0, not_sent = 0 } = tally;
  if (pending + sending > 0) {
    return !nextId ? 'sending' : sending > 0 ? 'in_doubt' : 'waiting_approval';
  }
  if (applied + repeated === 0) return 'not_applied';
  return failed + not_sent > 0 ? 'partly_applied' : 'applied';
}

/** Those who count towards a requirement. Of two answers about a write in doubt, the stronger does. */
export function signersOf({ decisions }: Approval, { role }: Requirement): string[] {
  const latest = new Map(decisions.map((decision) => [decision.subject, decision]));
  const counted = [...latest.values()].filter(
    ({ verdict, roles }) => verdict !== 'rejected' && roles.includes(role),
  );
  const camps = [...Map.groupBy(counted, ({ verdict }) => verdict).values()];
  const [largest = []] = camps.sort((one, other) => other.length - one.length);
  return largest.map(({ subject }) => subject);
}

/** For the requirement that is furthest from met. Nothing unless the request is open and needs more than one signature. */
export function signaturesOf(request: Approval): { given: number; needed: number } | undefined {
  const [furthest] = request.requirements
    .map((one) => ({ given: signersOf(request, one).length, needed: one.people }))
    .sort((a, b) => b.needed - b.given - (a.needed - a.given));
  return request.status === 'pending' && furthest && furthest.needed > 1 ? furthest : undefined;
}
