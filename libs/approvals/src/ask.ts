import { randomUUID } from 'node:crypto';
import type { AuditScope } from '@bx/audit';
import type { Platform } from '@bx/platform';
import { approvals, type calls, type Sql } from '@bx/store';

type Question = Pick<approvals.NewApproval, 'kind' | 'requirements' | 'expireMs'>;
type Subject = Pick<calls.CallRow, 'id' | 'cellId' | 'operation' | 'sends'>;

/** Puts a question about a call to people, and records it, in the caller's transaction. */
export async function ask(
  { audit }: Platform,
  sql: Sql,
  scope: AuditScope,
  call: Subject,
  question: Question & { payload?: unknown },
): Promise<void> {
  const { id: callId, cellId, sends, operation } = call;
  const id = randomUUID();
  if (!(await approvals.insert(sql, { ...question, id, callId, cellId, sends }))) return;
  const { kind, requirements, payload } = question;
  await audit.appendWithin(
    sql,
    { ...scope, cellId, callId },
    { kind: 'approval.requested', detail: { id, kind, operation, requirements }, payload },
  );
}

export function askIfItHappened(
  platform: Platform,
  scope: AuditScope,
  call: Subject,
): Promise<void> {
  const requirements = [
    { role: 'approver', people: 1, reason: 'The outcome of this write is unknown' },
  ];
  return platform.db.transaction(scope.tenant, (sql) =>
    ask(platform, sql, scope, call, { kind: 'in_doubt', requirements }),
  );
}
