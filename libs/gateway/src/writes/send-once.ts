import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs, BxError, messageOf } from '@bx/contract';
import { approvals, plantedValues } from '@bx/governance';
import { type CallOutcome, calls } from '@bx/journal';
import { NotSentError, type Reply, UpstreamError } from '@bx/plugin';
import { CallRecord } from '../call-record.js';
import { senderOf } from '../call.js';
import { cellEnded } from '../cell-scope.js';
import { Disclosure } from '../disclosure.js';
import { assertOwnFailure, failureOf } from '../failure.js';
import type { Clearance } from './clearance.js';
import type { Checked } from './current/check-records.js';
import {
  expectationOf,
  noteWhatWasCreated,
  noteWhatWasLeft,
  showsWrite,
} from './current/own-changes.js';
import { lookUpWrite } from './current/record-reads.js';
import { denialOf } from './strikes.js';
import { concludeWrite, recordedResult } from './write-outcome.js';
import type { EnteredWrite } from './write.js';

/** About two minutes of trying, or three seconds once the cell has ended and its worker waits. */
const MAX_RESENDS = { running: 30, ended: 5 };
const BACKOFF = { firstMs: 100, maxMs: 5000 };
/** A sign-in page may be gone in a moment, but a system that keeps answering so has said its all. */
const MAX_UNCLEAR_ANSWERS = 3;
/** Refusals of a resend that may pass, such as "the first request is still being processed". */
const PASSING = [401, 409, 425, 429];

export interface Sending {
  clearance: Clearance;
  /** When the database was restored, if the write's run or cell began before that. */
  restoredAt?: Date;
}

/**
 * Takes a journalled write to its outcome. A send with no clear answer leaves it `sending`; it is
 * then sent again under the same key, or looked up, or a person is asked, in that order.
 */
export class SendOnce {
  private readonly record: CallRecord;
  private row: calls.CallRow;
  private resends = 0;
  private unclearAnswers = 0;

  constructor(
    private readonly write: EnteredWrite,
    private readonly sending: Sending,
  ) {
    this.row = write.row;
    this.record = new CallRecord(write.call);
  }

  async outcome(): Promise<CallOutcome> {
    const { cell, journal, identity, id } = this.write.call;
    for (;;) {
      this.row = await calls.get(cell.sql, id);
      const { state } = this.row;
      if (state !== 'pending' && state !== 'sending') {
        const outcome = await journal.outcomeOf(identity.tenant, id);
        if (!outcome) throw cellEnded();
        return outcome;
      }
      const outcome = await (state === 'pending' ? this.begin() : this.settle());
      if (outcome) return outcome;
    }
  }

  private async begin(): Promise<CallOutcome | undefined> {
    const { call } = this.write;
    const { repeatsId } = this.row;
    if (call.cell.ended.aborted) throw cellEnded();
    if (this.row.isStruck) {
      const error = await denialOf(call, [call.id, this.row.planId]);
      await this.record.failed(error);
      return concludeWrite(call, this.row, 'not_sent', { error });
    }
    if (!repeatsId) {
      const mustHold = this.sending.restoredAt && !(await this.isProvenUnsent());
      return mustHold ? this.hold() : this.clearAndSend();
    }

    const result = (await recordedResult(call, repeatsId)) ?? null;
    await this.record.succeeded(result, [], 'repeated');
    return concludeWrite(call, this.row, 'repeated', { result });
  }

  private async settle(): Promise<CallOutcome | undefined> {
    const { call } = this.write;
    if (call.cell.interruption) throw cellEnded(); // The next attempt takes it from here.

    const question = { callId: call.id, kind: 'in_doubt', sends: this.row.sends } as const;
    if (await approvals.findForCall(call.cell.sql, question)) {
      const answer = await call.approvers.awaitAnswer(call.cell, question);
      if (answer?.status !== 'resend') return undefined;
      const { restoredAt } = this.sending;
      return restoredAt && answer.createdAt < restoredAt ? this.hold() : this.clearAndSend(answer);
    }
    if (this.write.permitted.operation.isSupplied) return this.awaitCaller();
    const maxResends = MAX_RESENDS[call.cell.ended.aborted ? 'ended' : 'running'];
    const mayResend = this.resends < maxResends && Date.now() < this.keyExpiry;
    return mayResend ? this.resendUnderKey() : this.lookUpOrAsk();
  }

  /** Nothing is believed to have landed: this is the first send, or a person has said so. */
  private async clearAndSend(settlement?: approvals.ApprovalRow): Promise<CallOutcome | undefined> {
    const before = this.row;
    const { cell } = this.write.call;
    try {
      const [checked] = await this.sending.clearance.obtain([this.write], settlement);
      if (cell.ended.aborted) throw cellEnded();
      return await this.send(checked as Checked<EnteredWrite>);
    } catch (error) {
      assertOwnFailure(error);
      if (error instanceof NotSentError && cell.interruption) {
        // It was still waiting for its turn, so the next attempt can send it.
        if (this.row !== before) await calls.undoSend(cell.sql, cell.binding, before);
        throw cellEnded();
      }
      const hasLeft = this.row !== before && !(error instanceof NotSentError);
      // The refusal of a later send may well be the first one's doing: "already exists".
      const isRefusal = error instanceof UpstreamError && !error.facts.mayHaveActed && !settlement;
      if (hasLeft && !isRefusal) return undefined;

      return this.fail(error, hasLeft ? 'failed' : 'not_sent');
    }
  }

  /** The request to a tool's caller outlives the attempt that made it, so nothing is sent again. */
  private async awaitCaller(): Promise<CallOutcome | undefined> {
    const { call, permitted } = this.write;
    try {
      const reply = await permitted.send({ ...call.identity, callId: call.id });
      return await this.release(this.write, reply);
    } catch (error) {
      assertOwnFailure(error);
      const isRefusal = error instanceof UpstreamError && !error.facts.mayHaveActed;
      return isRefusal ? this.fail(error, 'failed') : this.lookUpOrAsk();
    }
  }

  private async fail(error: BxError, state: 'failed' | 'not_sent'): Promise<CallOutcome> {
    const failure = failureOf(this.write.call, error);
    if (failure.details?.status === 412) failure.code = 'stale';
    await this.record.failed(failure);
    return concludeWrite(this.write.call, this.row, state, { error: failure });
  }

  /** If the first send never landed, this one is the write, so it too must be current and allowed. */
  private async resendUnderKey(): Promise<CallOutcome | undefined> {
    await sleep(backoffMs(BACKOFF, this.resends++));
    try {
      const { checks, unmet } = await this.sending.clearance.recheck(this.write);
      const checked = checks[0] as Checked<EnteredWrite>;
      const isCurrent = !checked.isStale || showsWrite(this.write, checked.before ?? null);
      if (isCurrent && !unmet) return await this.send(checked, this.keyExpiry);
    } catch (error) {
      assertOwnFailure(error);
      const isUnclear = error instanceof UpstreamError && error.facts.mayHaveActed;
      if (mayPass(error) || (isUnclear && ++this.unclearAnswers < MAX_UNCLEAR_ANSWERS)) return;
    }
    this.resends = Infinity;
    return undefined;
  }

  /** Returns nothing if another attempt got the right to send. Throws unless the write succeeds. */
  private async send(
    { write, before, reading }: Checked<EnteredWrite>,
    notAfter?: number,
  ): Promise<CallOutcome | undefined> {
    const { call, permitted } = write;
    const { cell } = call;
    const isUnderKey = notAfter !== undefined;
    await plantedValues.record(cell.sql, call.id, write.request);
    await this.record.intent(this.sending.clearance.askedWith);
    const expected = isUnderKey ? undefined : expectationOf(write, before);
    const started = await calls.startSend(cell.sql, cell.binding, this.row, expected);
    if (!started) return undefined;
    this.row = started;

    const reply = await permitted.send({
      ...senderOf(call),
      ...{ callId: call.id, ifMatch: reading?.etag, notAfter, stopWaiting: cell.ended },
    });
    const outcome = await this.release(write, reply);
    // Long after the write, a read might take in somebody else's edit as well.
    if (before !== undefined) await noteWhatWasLeft(write, before, reply, !isUnderKey);
    else if (write.facts.collection?.member) await noteWhatWasCreated(write, reply);
    return outcome;
  }

  private async release({ call, permitted }: EnteredWrite, reply: Reply): Promise<CallOutcome> {
    const disclosure = new Disclosure(call, permitted);
    const result = disclosure.ofWrite(reply);
    await this.record.succeeded(result, disclosure.maskedFields).catch((cause: unknown) => {
      // An error that sounded like a refusal would invite the code to send it again.
      const message = `The write was sent, but its result is withheld. ${messageOf(cause)}`;
      throw new BxError('in_doubt', message, { cause });
    });
    return concludeWrite(call, this.row, 'applied', { result });
  }

  private async lookUpOrAsk(): Promise<CallOutcome | undefined> {
    const { call } = this.write;
    const { approvers, cell, identity } = call;
    const found = await lookUpWrite(this.write);
    if (found) {
      await this.record.succeeded(found.result, []);
      return concludeWrite(call, this.row, 'applied', found);
    }
    // Finding nothing proves nothing: a late request may still land.
    const message = 'The write was sent, and its outcome is unknown.';
    await this.record.failed({ code: 'in_doubt', message });
    await cell.transaction((sql) => approvers.askIfItHappened(sql, identity, this.row));
    return undefined;
  }

  /** A write that would have changed its record cannot have been sent if the record is as it was. */
  private async isProvenUnsent(): Promise<boolean> {
    const { write } = this;
    if (!write.facts.setsState || !write.request.print) return false;
    try {
      const [checked] = (await this.sending.clearance.recheck(write)).checks;
      return !!checked?.reading && !checked.isStale && !showsWrite(write, checked.reading.real);
    } catch (error) {
      assertOwnFailure(error);
      return false;
    }
  }

  /** The journal has forgotten all that followed the backup, so this counts as a send of unknown outcome. */
  private async hold(): Promise<undefined> {
    const { approvers, identity, cell } = this.write.call;
    const reason =
      'The database was restored or failed over, and may have forgotten sending this write';
    await cell.transaction(async (sql) => {
      const held = await calls.startSend(sql, cell.binding, this.row);
      if (!held) throw cell.interrupt('retry');
      await approvers.askIfItHappened(sql, identity, held, reason);
    });
    return undefined;
  }

  private get keyExpiry(): number {
    return (this.row.firstSentAt?.getTime() ?? 0) + this.write.permitted.connector.resendWindowMs;
  }
}

/** Whether a resend that failed like this is worth another. */
function mayPass({ code, details: { status } }: BxError): boolean {
  if (typeof status !== 'number') return code !== 'denied';
  return status >= 500 || status === 408 || status === 499 || PASSING.includes(status);
}
