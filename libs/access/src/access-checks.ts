import { BxError } from '@bx/errors';
import { type Caller, canAudit, isAdmin } from '@bx/policy';

export function notFound(kind: string): BxError {
  return new BxError('not_found', `There is no such ${kind}.`);
}

/** What belongs to someone else does not exist, except for auditors, who may read it. */
export function assertVisible<T extends { subject: string }>(
  caller: Caller,
  kind: string,
  row: T | undefined,
): asserts row is T {
  if (!row || (row.subject !== caller.subject && !canAudit(caller))) throw notFound(kind);
}

/** Whose sessions and runs a caller may list: their own, or for an auditor, null for everyone's. */
export function visibleSubject(caller: Caller): string | null {
  return canAudit(caller) ? null : caller.subject;
}

export function requireAuditor(caller: Caller): void {
  if (!canAudit(caller)) throw new BxError('forbidden', 'This needs the auditor or admin role.');
}

export function requireAdmin(caller: Caller): void {
  if (!isAdmin(caller)) throw new BxError('forbidden', 'This needs the admin role.');
}
