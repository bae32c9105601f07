import type { Requirement } from '@bx/contract';
import { approvals, reservations } from '@bx/governance';
import { calls } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import type { Call } from '../call.js';
import { assertNotBarred } from '../flows/confidential.js';
import { findOperation } from '../inputs/supplied-tools.js';
import { refreshed } from '../standing.js';
import { lastPreviewed } from './current/baseline.js';
import { type Checked, checkRecords, staleError } from './current/check-records.js';
import { distinct, requirementsOf, totalsOver } from './requirements.js';
import { type EnteredWrite, writeOf } from './write.js';

type Approval = approvals.ApprovalRow;

interface Judgement {
  checks: Checked<EnteredWrite>[];
  /** All that the writes need, if those who signed for them no longer suffice. */
  unmet?: Requirement[];
}

/** Decides whether one batch's writes may go out now. Days may have passed since they were entered. */
export class Clearance {
  /** The call that the batch's request names, or would name. */
  readonly askedWith: string;

  constructor(
    private readonly call: Call,
    head: calls.CallRow,
  ) {
    this.askedWith = head.askedWith ?? head.id;
  }

  /** Waits for the batch's request, if there is one, and throws unless it is approved. */
  async approval(): Promise<Approval | undefined> {
    for (;;) {
      const latest = await this.latestRequest();
      if (!latest || latest.status === 'approved') return latest;
      await this.call.approvers.awaitApproval(this.call.cell, this.askedWith);
    }
  }

  /**
   * Returns once the writes are current and allowed, asking people again for as long as that takes.
   * `settlement` is the answer that a write in doubt did not happen.
   */
  async obtain(writes: EnteredWrite[], settlement?: Approval): Promise<Checked<EnteredWrite>[]> {
    for (;;) {
      const approval = await this.approval();
      const { checks, unmet } = await this.judge(writes, approval, settlement);
      const stale = checks.filter(({ isStale }) => isStale).map(({ write }) => write);
      if (stale.length > 0) throw staleError(writes, stale);
      if (!unmet) return checks;
      await this.askAgain(unmet, approval);
    }
  }

  /** For sending a write again under its key, about which nobody is asked. */
  async recheck(write: EnteredWrite): Promise<Judgement> {
    return this.judge([write], await this.latestRequest());
  }

  private async judge(
    writes: EnteredWrite[],
    approval: Approval | undefined,
    settlement?: Approval,
  ): Promise<Judgement> {
    const call = await refreshed(this.call);
    await assertNotBarred(
      call,
      writes.map(({ permitted }) => permitted.operation.name),
    );
    const checks = await checkRecords(
      writes.map((write) => underRightsOf(call, write)),
      { seen: lastPreviewed, sets: ({ request }) => request.sets },
    );
    const needs = distinct([...(approval?.requirements ?? []), ...(await needsOf(call, checks))]);
    const signed = (settlement?.seq ?? 0) > (approval?.seq ?? 0) ? settlement : approval;
    const required = distinct([...needs, ...(signed?.requirements ?? [])]);
    const isMet = await call.approvers.suffice(call.cell, required, signed);
    return { checks, unmet: isMet ? undefined : required };
  }

  private latestRequest(): Promise<Approval | undefined> {
    const question = { callId: this.askedWith, kind: 'write', sends: 0 } as const;
    return approvals.findForCall(this.call.cell.sql, question);
  }

  /** Of several writes that find the same round wanting, one opens the next. */
  private async askAgain(requirements: Requirement[], last: Approval | undefined): Promise<void> {
    const { call, askedWith: callId } = this;
    const round = last ? last.round + 1 : 0;
    await call.cell.transaction(async (sql) => {
      if (!last) await calls.askTogether(sql, [callId]);
      const payload = { arguments: call.args };
      await call.approvers.ask(sql, call.identity, { callId, round, requirements, payload });
    });
    // Nothing is asked for a write that was dropped meanwhile.
    if ((await this.latestRequest())?.id === last?.id) throw call.cell.interrupt('retry');
  }
}

/** The config may have changed, and with it the operation, its connector and the caller's rights. */
function underRightsOf(current: Call, write: EnteredWrite): EnteredWrite {
  const { identity, rights, limits } = current;
  const { operation, connector } = findOperation(current, write.call.name);
  rights.authorize(operation);
  const call = { ...write.call, identity, rights, limits };
  if (operation === write.permitted.operation) return { ...write, call };
  const send = connector.prepare(operation, write.permitted.clearArgs);
  return {
    ...write,
    ...writeOf(call, { ...write.permitted, operation, connector, send }, write.place),
  };
}

function needsOf(call: Call, checks: Checked<EnteredWrite>[]): Promise<Requirement[]> {
  const totals = totalsOver(
    call,
    checks.map(({ write }) => write),
  );
  const judge = async (sql: Sql): Promise<Requirement[]> => {
    await reservations.lock(sql, totals);
    return requirementsOf(sql, call, checks);
  };
  if (totals.length === 0) return judge(call.cell.sql);
  return call.cell.exclusively(() => call.cell.transaction(judge));
}
