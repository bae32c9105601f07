import { BxError } from '@bx/contract';
import { type Caller, canAudit, isAdmin } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import * as approvals from '../tables/approvals.js';

export function notFound(kind: string): BxError {
  return new BxError('not_found', `There is no such ${kind}.`);
}

/** What is in someone else's session does not exist, except for auditors and its approvers. */
export async function assertVisible<T extends { subject: string; sessionId: string }>(
  sql: Sql,
  caller: Caller,
  kind: string,
  row: T | undefined,
): Promise<T> {
  if (!row) throw notFound(kind);
  if (row.subject === caller.subject || canAudit(caller)) return row;
  if (await approvals.asksFor(sql, row.sessionId, caller.roles)) return row;
  throw notFound(kind);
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
