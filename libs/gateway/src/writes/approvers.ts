import { BxError, type Requirement } from '@bx/contract';
import {
  type ApprovalRequests,
  approvals,
  areMet,
  type SeesAll,
  type Signers,
} from '@bx/governance';
import { calls } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import type { CellIdentity, CellScope } from '../cell-scope.js';
import type { Directory } from '../directory.js';

type Approval = approvals.ApprovalRow;

interface Round {
  /** The call that the request names. */
  callId: string;
  round: number;
  requirements: Requirement[];
  payload?: unknown;
  output?: approvals.StoredOutput;
}

/** The people who decide on writes: asking them, waiting for them, and whether they suffice. */
export class Approvers {
  /** The writes of a loop share a request, which is gone through once for each signer's masks. */
  private readonly judgedIn = new WeakMap<CellScope, SeesAll>();

  constructor(
    private readonly directory: Directory,
    private readonly requests: ApprovalRequests,
    private readonly signers: Signers,
  ) {}

  async ask(sql: Sql, identity: CellIdentity, round: Round): Promise<void> {
    const { expireMs } = this.directory.approvalsOf(identity.tenant);
    const subject = { ...(await calls.get(sql, round.callId)), sends: 0 };
    await this.requests.ask(sql, identity, subject, { ...round, kind: 'write', expireMs });
  }

  askIfItHappened(
    sql: Sql,
    identity: CellIdentity,
    row: calls.CallRow,
    why?: string,
  ): Promise<void> {
    return this.requests.askIfItHappened(sql, identity, row, why);
  }

  /** For a write that was sent, and whose cell will not see it through. */
  leaveToPeople(identity: CellIdentity, row: calls.CallRow): Promise<void> {
    return this.requests.leaveToPeople(identity, row);
  }

  /** Judges those who signed by the rights that they have now. */
  async suffice(cell: CellScope, required: Requirement[], signed?: Approval): Promise<boolean> {
    const seesAll = this.judgedIn.get(cell) ?? (new Map() as SeesAll);
    this.judgedIn.set(cell, seesAll);
    return areMet(required, signed ? await this.signers.of(cell.sql, signed, seesAll) : []);
  }

  /** Waits for the request that names a call, and throws unless the write may go. */
  async awaitApproval(cell: CellScope, callId: string): Promise<void> {
    const approval = await this.awaitAnswer(cell, { callId, kind: 'write', sends: 0 });
    if (!approval || approval.status === 'approved') return;
    if (approval.status !== 'rejected') {
      throw new BxError('expired', 'Nobody approved this in time. Nothing was sent.');
    }
    const { subject, comment } = approval.decisions.at(-1) ?? {};
    const message = `${subject} rejected this${comment ? `: ${comment}` : '.'}`;
    throw new BxError('rejected', message, { details: { comment } });
  }

  /**
   * Waits for a person's answer, if one was asked for. Meanwhile the cell rests. If it has to give
   * up its sandbox, a replay brings it back to this line. The code has no say in either.
   */
  async awaitAnswer(
    cell: CellScope,
    question: Pick<Approval, 'callId' | 'kind' | 'sends'>,
  ): Promise<Approval | undefined> {
    const { wakeups, binding } = cell;
    const read = (): Promise<Approval | undefined> => approvals.findForCall(cell.sql, question);
    const isAnswered = (approval?: Approval): boolean => approval?.status !== 'pending';
    const first = await read();
    if (isAnswered(first)) return first;
    wakeups.wake(binding.cellId);

    const { holdMs } = this.directory.approvalsOf(binding.tenant);
    const hold = new AbortController();
    const timer = holdMs === undefined ? undefined : setTimeout(() => hold.abort(), holdMs);
    const until = AbortSignal.any([hold.signal, cell.ended]);
    const approval = await cell.rest
      .during(wakeups.until(question.callId, until, read, isAnswered, { mayBeLong: true }))
      .finally(() => clearTimeout(timer));
    if (!isAnswered(approval)) throw cell.interrupt('parked');
    return approval;
  }
}
