import { setTimeout as sleep } from 'node:timers/promises';
import { askIfItHappened } from '@bx/approvals';
import { NotSentError, UpstreamError } from '@bx/connectors';
import { BxError, messageOf } from '@bx/errors';
import type { CallOutcome } from '@bx/journal';
import type { Json } from '@bx/json';
import { approvals, calls } from '@bx/store';
import type { CallRecord } from '../call-record.js';
import { assertOwnFailure, type Call, recordFor } from '../call.js';
import { cellEnded } from '../cell-scope.js';
import { Disclosure } from '../disclosure.js';
import { failureOf } from '../failure.js';
import type { PermittedCall } from '../permitted-call.js';
import { refreshed } from '../standing.js';
import { lookUpWrite } from './record-reads.js';
import { awaitAnswer } from './waiting.js';
import { concludeWrite } from './write-outcome.js';

/** About two minutes of trying, or three seconds once the cell has ended and its worker waits. */
const MAX_RESENDS = { running: 30, ended: 5 };
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 5000;
/** Answers to a resend that say nothing about the first send, which may be their very cause. */
const INCONCLUSIVE = [401, 403, 404, 408, 409, 412, 425, 429];

interface Write {
  call: Call;
  permitted: PermittedCall;
  record: CallRecord;
}

/**
 * Takes a journalled write to its outcome. A send with no clear answer leaves it `sending`; it is
 * then sent again under the same key, or looked up, or a person is asked, in that order.
 */
export async function sendOnce(
  call: Call,
  permitted: PermittedCall,
  id: string,
): Promise<CallOutcome> {
  const { cell, journal, identity } = call;
  const record = recordFor(call, { id, name: permitted.operation.name, args: permitted.args });
  const write = { call, permitted, record };

  for (let resends = 0; ;) {
    const row = await calls.get(cell.sql, id);
    const question = { callId: id, kind: 'in_doubt', sends: row.sends } as const;
    if (row.state === 'pending') {
      await begin(write, row);
    } else if (row.state !== 'sending') {
      const outcome = await journal.outcomeOf(identity.tenant, id);
      if (!outcome) throw cellEnded();
      return outcome;
    } else if (cell.interruption) {
      throw cellEnded(); // The next attempt takes it from here.
    } else if (await approvals.findForCall(cell.sql, question)) {
      const answer = await awaitAnswer(call, question);
      if (answer?.status === 'resend') await send(write, row, 'first');
    } else if (
      resends < MAX_RESENDS[cell.ended.aborted ? 'ended' : 'running'] &&
      isKeyRemembered(permitted, row)
    ) {
      await sleep(Math.min(FIRST_BACKOFF_MS * 2 ** resends++, MAX_BACKOFF_MS));
      await send(write, row, 'again');
    } else {
      await lookUpOrAsk(write, row);
    }
  }
}

async function begin(write: Write, row: calls.CallRow): Promise<void> {
  const { call, record } = write;
  if (call.cell.ended.aborted) throw cellEnded();
  if (!row.repeatsId && !call.identity.dryRun) return send(write, row, 'first');

  const earlier = row.repeatsId
    ? await call.journal.outcomeOf(call.identity.tenant, row.repeatsId)
    : undefined;
  const result = earlier && 'result' in earlier ? earlier.result : null;
  const state = row.repeatsId ? 'repeated' : 'dry_run';
  await record.succeeded(result, [], state);
  await concludeWrite(call, row, state, { result });
}

/** `first` means that no earlier send is believed to have landed. */
async function send(write: Write, before: calls.CallRow, turn: 'first' | 'again'): Promise<void> {
  const { call, permitted, record } = write;
  const { cell, directory, journal } = call;
  let row = before;
  let result: Json;
  const disclosure = new Disclosure(call, permitted.operation);
  try {
    // Days may have passed since the write was first checked, and the config may have changed.
    const { identity, rights } = await refreshed(call);
    const { operation, connector } = directory.find(
      identity.tenant,
      permitted.operation.name,
      rights,
    );
    rights.authorize(operation);
    const request = connector.prepare(operation, permitted.clearArgs);
    await record.intent();
    const started = await calls.startSend(cell.sql, cell.binding, row);
    if (!started) return;
    row = started;
    const ifMatch = journal.requestOf(identity.tenant, row).etag;
    const keyExpiry = (row.firstSentAt?.getTime() ?? 0) + connector.resendWindowMs;
    const reply = await request({
      ...identity,
      callId: row.id,
      ifMatch,
      notAfter: turn === 'again' ? keyExpiry : undefined,
      stopWaiting: cell.finished,
    });
    result = disclosure.ofWrite(reply);
  } catch (error) {
    assertOwnFailure(error);
    const wasSent = row !== before;
    if (wasSent ? !isDefinite(error, turn) : turn === 'again') return;
    const failure = failureOf(call, error);
    if (failure.details?.status === 412) failure.code = 'stale';
    await record.failed(failure);
    const hasLeft = wasSent && !(error instanceof NotSentError);
    await concludeWrite(call, row, hasLeft ? 'failed' : 'not_sent', { error: failure });
    return;
  }
  await record.succeeded(result, disclosure.maskedFields).catch((cause: unknown) => {
    // An error that sounded like a refusal would invite the code to send it again.
    throw new BxError(
      'in_doubt',
      `The write was sent, but its result is withheld. ${messageOf(cause)}`,
      { cause },
    );
  });
  await concludeWrite(call, row, 'applied', { result });
}

async function lookUpOrAsk({ call, permitted, record }: Write, row: calls.CallRow): Promise<void> {
  const found = await lookUpWrite(call, permitted, row.id);
  if (found) {
    await record.succeeded(found.result, []);
    await concludeWrite(call, row, 'applied', found);
    return;
  }
  // Finding nothing proves nothing: a late request may still land.
  await record.failed({
    code: 'in_doubt',
    message: 'The write was sent, and its outcome is unknown.',
  });
  await askIfItHappened(call.platform, call.identity, row);
}

function isDefinite(error: BxError, turn: 'first' | 'again'): boolean {
  if (!(error instanceof UpstreamError) || error.facts.mayHaveActed) return false;
  // An error inside HTTP 200 may well say "duplicate".
  const { status = 0 } = error.facts;
  return turn === 'first' || (status >= 300 && !INCONCLUSIVE.includes(status));
}

function isKeyRemembered({ connector }: PermittedCall, { firstSentAt }: calls.CallRow): boolean {
  return Date.now() - (firstSentAt?.getTime() ?? 0) < connector.resendWindowMs;
}
