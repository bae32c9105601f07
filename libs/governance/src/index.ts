export {
  assertVisible,
  notFound,
  requireAdmin,
  requireAuditor,
  visibleSubject,
} from './access/access-checks.js';
export { AttemptLimit } from './access/attempt-limit.js';
export { AuditTrail } from './access/audit-trail.js';
export { Authenticator } from './access/authenticator.js';
export { createOnce, type IdempotentRequest } from './access/create-once.js';
export {
  callerOf,
  checkCsrfToken,
  type Identity,
  isRefusal,
  presentIdentity,
} from './access/identity.js';
export { KeyService } from './access/key.service.js';
export { OidcService, PENDING_SIGN_IN_MS } from './access/oidc/oidc.service.js';
export { People } from './access/oidc/people.js';
export { RefusedUses } from './access/refused-uses.js';
export { type SignedIn, SignInService } from './access/sign-in/sign-in.service.js';
export { ApprovalPresenter } from './approvals/approval-presenter.js';
export { ApprovalRequests } from './approvals/approval-requests.js';
export { ApprovalService, type Waiter, type Waiters } from './approvals/approval.service.js';
export { Reviews } from './approvals/reviews.js';
export { type SeesAll, Signers } from './approvals/signers.js';
export { areMet } from './approvals/verdicts.js';
export { bareOperation } from './clearance/audit-gate.js';
export { Clearance, type Viewer } from './clearance/clearance.js';
export { Clearances } from './clearance/clearances.js';
export type { Reason } from './clearance/lens.js';
export { withoutQuotes } from './clearance/quotation.js';
export { cellUnder, explain, notice, runEventUnder, runUnder } from './clearance/withhold.js';
export { FlowJudge, type FlowVerdict, type Outgoing } from './flows/flow-judge.js';
export { Backlog } from './quotas/backlog.js';
export { FairTurns } from './quotas/fair-turns.js';
export { Quotas } from './quotas/quotas.js';
export { RecordStories } from './story/record-stories.js';
export * as approvals from './tables/approvals.js';
export * as idempotencyKeys from './tables/idempotency-keys.js';
export * as keys from './tables/keys.js';
export * as plantedValues from './tables/planted-values.js';
export * as reservations from './tables/reservations.js';
export { addScriptSource } from './tables/sources.js';
