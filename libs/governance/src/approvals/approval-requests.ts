import { randomUUID } from 'node:crypto';
import type { AuditLog, AuditScope } from '@bx/audit';
import { calls, type Journal } from '@bx/journal';
import type { Database, Sql } from '@bx/runtime';
import * as approvals from '../tables/approvals.js';

type Question = Pick<
  approvals.NewApproval,
  'kind' | 'requirements' | 'round' | 'expireMs' | 'output'
>;
type Subject = Pick<calls.CallRow, 'id' | 'cellId' | 'operation' | 'sends'>;

const ANY_APPROVER = { role: 'approver', people: 1 };

/** Opens the requests that people answer. */
export class ApprovalRequests {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
  ) {}

  /** Puts a question about a call to people, and records it, in the caller's transaction. */
  async ask(
    sql: Sql,
    scope: AuditScope,
    call: Subject,
    question: Question & { payload?: unknown },
  ): Promise<void> {
    const { id: callId, cellId, sends, operation } = call;
    const id = randomUUID();
    if (!(await approvals.insert(sql, { ...question, id, callId, cellId, sends }))) return;
    const { kind, requirements, payload } = question;
    await this.audit.appendWithin(
      sql,
      { ...scope, cellId, callId },
      { kind: 'approval.requested', detail: { id, kind, operation, requirements }, payload },
    );
  }

  /** Whoever answers may have the write sent again, so it takes the signers that the write took. */
  async askIfItHappened(
    sql: Sql,
    scope: AuditScope,
    call: Subject,
    reason = 'The outcome of this write is unknown',
  ): Promise<void> {
    const needed = await approvals.requirementsOfWrite(sql, call.id);
    const byRole = Map.groupBy(needed.length > 0 ? needed : [ANY_APPROVER], ({ role }) => role);
    const requirements = [...byRole].map(([role, alike]) => ({
      role,
      people: Math.max(...alike.map(({ people }) => people)),
      reason,
    }));
    await this.ask(sql, scope, call, { kind: 'in_doubt', requirements });
  }

  /** For a write of unknown outcome that its cell will not take further, and so cannot send again. */
  leaveToPeople(scope: AuditScope, call: Subject): Promise<void> {
    return this.db.transaction(scope.tenant, async (sql) => {
      const question = { callId: call.id, kind: 'in_doubt', sends: call.sends } as const;
      const answer = await approvals.findForCall(sql, question);
      if (answer?.status !== 'resend') return this.askIfItHappened(sql, scope, call);
      const error = { code: 'cancelled', message: 'This did not happen, and was not sent again.' };
      const sealed = this.journal.sealOutcome(scope.tenant, call.id, { error });
      await calls.finish(sql, call, 'not_sent', sealed);
    });
  }
}
