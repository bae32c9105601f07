import type { AuditLog } from '@bx/audit';
import {
  type Approval,
  type ApprovalQuery,
  BxError,
  type List,
  type RecordedDecision,
  toList,
} from '@bx/contract';
import { calls, cells, type Journal, runs } from '@bx/journal';
import { type Caller, canAudit, effectiveRoles } from '@bx/policy';
import { attemptEach, type Database, type Sql } from '@bx/runtime';
import { notFound } from '../access/access-checks.js';
import type { IdempotentRequest } from '../access/create-once.js';
import * as approvals from '../tables/approvals.js';
import * as idempotencyKeys from '../tables/idempotency-keys.js';
import { type ApprovalPresenter, scopeOf } from './approval-presenter.js';
import type { ApprovalRequests } from './approval-requests.js';
import { strikeOut } from './strike-out.js';
import { signatureOf, statusAfter } from './verdicts.js';

type Row = approvals.ApprovalRow;

export type Waiter = Pick<Row, 'callId' | 'sessionId' | 'runId'>;

/** Sets going again whatever waited for a request. */
export interface Waiters {
  resume(tenant: string, waiter: Waiter): Promise<void>;
}

export class ApprovalService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
    private readonly presenter: ApprovalPresenter,
    private readonly requests: ApprovalRequests,
    private readonly waiters: Waiters,
  ) {}

  async list(caller: Caller, query: ApprovalQuery): Promise<List<Approval>> {
    const sql = this.db.tenant(caller.tenant);
    const viewer = canAudit(caller) ? undefined : { ...caller, roles: effectiveRoles(caller) };
    const page = toList(await approvals.list(sql, viewer, query), query.limit, (row) => row);
    const items: Approval[] = [];
    for (const row of page.items) {
      items.push(await this.presenter.present(caller, row, query.brief === 'true'));
    }
    return { ...page, items };
  }

  async get(caller: Caller, id: string): Promise<Approval> {
    const sql = this.db.tenant(caller.tenant);
    return this.presenter.present(caller, visibleTo(caller, await approvals.find(sql, id)));
  }

  /** The decision and its audit record are one commit, and of two at once the first stands. */
  async decide(
    caller: Caller,
    id: string,
    { verdict, comment, struck: wanted }: Pick<RecordedDecision, 'verdict' | 'comment' | 'struck'>,
    request?: IdempotentRequest,
  ): Promise<Approval> {
    const { tenant, subject } = caller;
    if (verdict !== 'rejected') await this.assertMaySee(caller, id);
    const decided = await this.db.transaction(tenant, async (sql) => {
      if (request && (await idempotencyKeys.claim(sql, { ...request, subject }, id))) return;
      const approval = visibleTo(caller, await approvals.lock(sql, id));
      const status = statusAfter(approval, caller, verdict);
      const struck = await strikeOut(sql, approval, verdict, wanted);
      const decision = {
        ...signatureOf(caller),
        verdict,
        comment,
        struck,
        at: new Date().toISOString(),
      };
      await approvals.update(sql, id, status, [...approval.decisions, decision]);
      if (approval.kind === 'in_doubt' && status !== 'pending') {
        await this.settle(sql, approval, verdict);
      }
      if (approval.runId) await runs.endWait(sql, approval.runId);
      await this.audit.appendWithin(
        sql,
        { ...scopeOf(tenant, approval), subject },
        {
          kind: 'approval.decided',
          outcome: verdict,
          detail: { id, status, keyId: caller.keyId, struck },
          payload: { comment },
        },
      );
      return approval;
    });
    if (decided) await this.waiters.resume(tenant, decided);
    return this.get(caller, id);
  }

  async expireOverdue(tenant: string): Promise<void> {
    await attemptEach(
      await approvals.listOverdue(this.db.tenant(tenant)),
      ({ id }) => ({ approvalId: id }),
      ({ id }) => this.expire(tenant, id),
    );
  }

  /** Asks about the writes that a stopped cell left in the air. */
  async askAboutUnsettled(tenant: string): Promise<void> {
    const sql = this.db.tenant(tenant);
    await attemptEach(
      await calls.listUnsettled(sql),
      ({ id }) => ({ callId: id }),
      async (call) => {
        const cell = await cells.find(sql, call.cellId);
        if (cell) await this.requests.leaveToPeople({ ...cell, tenant }, call);
      },
    );
  }

  private async expire(tenant: string, id: string): Promise<void> {
    const expired = await this.db.transaction(tenant, async (sql) => {
      const approval = await approvals.lock(sql, id);
      if (!approval || !(await approvals.update(sql, id, 'expired', approval.decisions))) return;
      const entry = {
        kind: 'approval.decided',
        outcome: 'expired',
        detail: { id, status: 'expired' },
      } as const;
      const scope = { ...scopeOf(tenant, approval), onBehalfOf: approval.onBehalfOf };
      await this.audit.appendWithin(sql, scope, entry);
      return approval;
    });
    if (expired) await this.waiters.resume(tenant, expired);
  }

  /** A write is sent again only by its cell, so after the cell's end `resend` leaves it unsent. */
  private async settle(
    sql: Sql,
    approval: Row,
    verdict: RecordedDecision['verdict'],
  ): Promise<void> {
    if (verdict === 'resend' && !approval.cellEnded) return;
    const sealed = this.journal.sealOutcome(sql.tenant, approval.callId, { result: null });
    const call = { id: approval.callId, sends: approval.sends };
    await calls.finish(sql, call, verdict === 'happened' ? 'applied' : 'not_sent', sealed);
  }

  /** Nobody approves or settles what they cannot see. */
  private async assertMaySee(caller: Caller, id: string): Promise<void> {
    const row = visibleTo(caller, await approvals.find(this.db.tenant(caller.tenant), id));
    const { obstacle, hiddenFields } = await this.presenter.viewerOf(caller, row);
    if (obstacle !== 'hidden_fields' && obstacle !== 'hidden_rows') return;
    const unseen =
      obstacle === 'hidden_rows'
        ? 'records outside your row scope'
        : `fields that are masked for you (${hiddenFields.join(', ')})`;
    const advice =
      row.kind === 'write'
        ? 'You may reject it, but someone else must approve it.'
        : 'Someone else must settle it.';
    throw new BxError('forbidden', `This changes ${unseen}. ${advice}`);
  }
}

function visibleTo(caller: Caller, row: Row | undefined): Row {
  const isAsked = row?.requirements.some(({ role }) => effectiveRoles(caller).includes(role));
  if (row && (isAsked || row.subject === caller.subject || canAudit(caller))) return row;
  throw notFound('approval');
}
