import type { AuditLog, AuditScope } from '@bx/audit';
import type { Approval, ApprovalViewer, ReviewedChange } from '@bx/contract';
import type { Journal } from '@bx/journal';
import type { Caller } from '@bx/policy';
import type { Database } from '@bx/runtime';
import type { Clearance } from '../clearance/clearance.js';
import type { Clearances } from '../clearance/clearances.js';
import { starHiddenQuotes } from '../clearance/quoting-changes.js';
import { approvalUnder } from '../clearance/withhold.js';
import { withDoubts } from '../flows/shown-doubts.js';
import * as approvals from '../tables/approvals.js';
import { blindSpot, callsOf, outlineOf, type Review } from './review.js';
import type { Reviews } from './reviews.js';
import { obstacleFor } from './verdicts.js';
import { failuresOf, tallyOf } from './write-outcomes.js';

type Row = approvals.ApprovalRow;

/** After these the writes go on, and the request's own status does not say how they fared. */
const LETS_THROUGH: Row['status'][] = ['approved', 'resend'];

const MAX_REMEMBERED_VIEWS = 10_000;

/** Shows a request to one viewer, and says what that viewer may do with it. */
export class ApprovalPresenter {
  /** Inboxes poll, so one person's sight of one request is audited once by each process. */
  private readonly audited = new Set<string>();

  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
    private readonly clearances: Clearances,
    private readonly reviews: Reviews,
  ) {}

  /** Whatever `describe` adds is withheld from a viewer without clearance, unless `approvalUnder` keeps it. */
  async present(caller: Caller, row: Row, isBrief = false): Promise<Approval> {
    const clearance = this.clearances.of(caller);
    const approval = await (isBrief
      ? this.summarize(caller, row)
      : this.describe(caller, row, clearance));
    return approvalUnder(await clearance.verdictOn(row), approval, caller.subject);
  }

  async viewerOf(caller: Caller, row: Row): Promise<ApprovalViewer> {
    const { writes } = await callsOf(this.db.tenant(caller.tenant), row);
    const masked = await this.reviewOf(caller, row).changesOf(writes);
    const clearance = this.clearances.of(caller);
    return viewerOf(caller, row, await starHiddenQuotes(clearance, row, masked));
  }

  private async summarize(
    caller: Caller,
    row: Row,
    known?: Awaited<ReturnType<typeof outlineOf>>,
  ): Promise<Approval> {
    const sql = this.db.tenant(caller.tenant);
    const { call, writes } = known ?? (await outlineOf(sql, row));
    const review = this.reviewOf(caller, row);
    const { reason, moreMayFollow } = this.journal.requestOf(caller.tenant, call);
    const { seq, callId, sends, round, cellEnded, runId, goal, createdAt, expiresAt, ...shown } =
      row;
    const tally = tallyOf(writes);
    const isUnderWay = LETS_THROUGH.includes(row.status) && (tally.pending ?? tally.sending);
    return {
      ...shown,
      changes: [],
      runId: runId ?? undefined,
      onBehalfOf: row.onBehalfOf ?? undefined,
      operation: (call.operation === 'map' && writes[0]?.operation) || call.operation,
      code: review.text(row.code),
      goal: goal === null ? undefined : review.text(goal),
      reason: reason && review.text(reason),
      changeCount: writes.length,
      tally,
      nextId: isUnderWay ? await approvals.nextOpenId(sql, row) : undefined,
      moreMayFollow,
      createdAt: createdAt.toISOString(),
      expiresAt: expiresAt?.toISOString(),
    };
  }

  private async describe(caller: Caller, row: Row, clearance: Clearance): Promise<Approval> {
    const sql = this.db.tenant(caller.tenant);
    const { call, writes, rows } = await callsOf(sql, row);
    const review = this.reviewOf(caller, row);
    const masked = await review.changesOf(writes);
    if (review.hasRevealed) await this.auditSight(caller, row);

    const changes = await withDoubts(
      await starHiddenQuotes(clearance, row, masked),
      writes.map((write) => this.journal.requestOf(caller.tenant, write)),
      { clearance, viewed: row, mask: (text) => review.text(text) },
    );
    if (LETS_THROUGH.includes(row.status)) {
      const failures = await failuresOf(this.journal, caller.tenant, { writes, rows });
      for (const change of changes) {
        const failure = failures.get(change.callId);
        const words = change.outOfScope ? undefined : failure?.message;
        change.failure = failure && { ...failure, message: words && review.text(words) };
      }
    }
    const isSingle = call.kind !== 'changes' && changes.length === 1;
    const args = isSingle ? changes[0]?.arguments : undefined;
    const printed = row.kind === 'write' ? await approvals.outputOf(sql, row.callId) : undefined;
    const output = printed && review.outputOf(printed, writes);
    const summary = await this.summarize(caller, row, { call, writes });
    return { ...summary, arguments: args, changes, output, viewer: viewerOf(caller, row, changes) };
  }

  private reviewOf(caller: Caller, row: Row): Review {
    const obstacle = obstacleFor(row, caller);
    const other = obstacle === 'role' || obstacle === 'own_request' ? 'onlooker' : 'asked';
    const standing = caller.subject === row.subject ? 'requester' : other;
    return this.reviews.of(caller, standing);
  }

  private async auditSight({ tenant, subject }: Caller, row: Row): Promise<void> {
    const view = `${row.id} ${subject}`;
    if (this.audited.has(view)) return;
    const scope = { ...scopeOf(tenant, row), subject };
    await this.audit.append(scope, { kind: 'approval.revealed', detail: { id: row.id } });
    if (this.audited.size >= MAX_REMEMBERED_VIEWS) this.audited.clear();
    this.audited.add(view);
  }
}

function viewerOf(caller: Caller, row: Row, changes: ReviewedChange[]): ApprovalViewer {
  const hiddenFields = [...new Set(changes.flatMap((change) => change.hiddenFields ?? []))];
  const standing = obstacleFor(row, caller);
  const obstacle = standing ?? blindSpot(changes);
  const isAsked = standing !== 'own_request' && standing !== 'role';
  const mayReject = isAsked && row.kind === 'write' && row.status === 'pending';
  return { mayApprove: !obstacle, mayReject, obstacle, hiddenFields };
}

export function scopeOf(
  tenant: string,
  { subject, agent, sessionId, runId, cellId, callId }: Row,
): AuditScope {
  return { tenant, subject, agent, sessionId, runId, cellId, callId };
}
