import {
  type ApprovalStatus,
  type ApprovalViewer,
  BxError,
  type RecordedDecision,
  type Requirement,
} from '@bx/contract';
import { type Caller, effectiveRoles } from '@bx/policy';
import type * as approvals from '../tables/approvals.js';
import { mayBeSamePerson } from './same-person.js';

type Verdict = RecordedDecision['verdict'];

/** Why the caller has no say in a request, whatever it would change. */
export function obstacleFor(
  request: approvals.ApprovalRow,
  caller: Caller,
): ApprovalViewer['obstacle'] {
  const { requirements, decisions, status, kind } = request;
  if (mayBeSamePerson(caller, request)) return 'own_request';
  if (!requirements.some(({ role }) => effectiveRoles(caller).includes(role))) return 'role';
  // Signers who disagree about what happened must be able to come round, each under their own name.
  const hasDecided = decisions.some(
    (one) => mayBeSamePerson(caller, one) && (kind === 'write' || one.subject !== caller.subject),
  );
  return status !== 'pending' || hasDecided ? 'already_decided' : undefined;
}

/** What a decision keeps of who made it. */
export function signatureOf(
  caller: Caller,
): Pick<RecordedDecision, 'subject' | 'roles' | 'keyId' | 'keyMadeBy'> {
  const { subject, keyId, lineage } = caller;
  return { subject, roles: effectiveRoles(caller), keyId, keyMadeBy: lineage?.madeBy };
}

/** Those whose latest word is this verdict. */
export function holdersOf<T extends Pick<RecordedDecision, 'subject' | 'verdict'>>(
  verdict: string,
  decisions: T[],
): T[] {
  const latest = new Map(decisions.map((decision) => [decision.subject, decision]));
  return [...latest.values()].filter((decision) => decision.verdict === verdict);
}

export function areMet(requirements: Requirement[], signers: { roles: string[] }[]): boolean {
  return requirements.every(
    ({ role, people }) => signers.filter(({ roles }) => roles.includes(role)).length >= people,
  );
}

/** The request's status once this decision is added. Throws if the caller may not make it. */
export function statusAfter(
  approval: approvals.ApprovalRow,
  caller: Caller,
  verdict: Verdict,
): ApprovalStatus {
  const { requirements, decisions, kind, status } = approval;
  const roles = effectiveRoles(caller);
  const obstacle = obstacleFor(approval, caller);
  if (obstacle === 'own_request') {
    const why = whySameAs(approval, caller);
    throw new BxError('forbidden', `Nobody decides on their own request.${why}`);
  }
  if (obstacle === 'role') {
    const wanted = [...new Set(requirements.map(({ role }) => role))].join(' or ');
    throw new BxError('forbidden', `This needs the ${wanted} role.`);
  }
  if ((kind === 'in_doubt') !== (verdict === 'happened' || verdict === 'resend')) {
    const wanted =
      kind === 'in_doubt'
        ? 'settlement with { "outcome": "happened" } or "resend"'
        : 'decision with { "approve": true } or false';
    const message = `This request is of kind ${kind}. POST /v1/approvals/${approval.id}/${wanted}.`;
    throw new BxError('invalid_request', message);
  }
  if (status !== 'pending')
    throw new BxError('already_decided', `This request is already ${status}.`);
  if (verdict === 'rejected') return verdict;

  if (obstacle) {
    const why = whySameAs(decisions.find((one) => mayBeSamePerson(caller, one)) ?? caller, caller);
    throw new BxError('already_decided', `You have approved this; it needs another person.${why}`);
  }
  const signers = holdersOf(verdict, [...decisions, { subject: caller.subject, roles, verdict }]);
  return areMet(requirements, signers) ? verdict : 'pending';
}

function whySameAs(
  { subject, onBehalfOf }: Pick<Caller, 'subject' | 'onBehalfOf'>,
  caller: Caller,
): string {
  if (subject === caller.subject) return '';
  if (onBehalfOf && mayBeSamePerson(caller, { subject: onBehalfOf })) {
    return ` It was made on behalf of ${onBehalfOf}.`;
  }
  return ` You count as ${subject}, because that is another name of yours, or because of who made your key or theirs.`;
}
