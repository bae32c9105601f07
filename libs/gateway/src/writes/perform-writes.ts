import type { Json } from '@bx/contract';
import { type CallOutcome, calls, treeWrites } from '@bx/journal';
import { CallRecord } from '../call-record.js';
import type { Call } from '../call.js';
import type { CellScope } from '../cell-scope.js';
import { Rehearsal } from '../rehearsal/rehearsal.js';
import { rehearseWrites } from '../rehearsal/rehearse-writes.js';
import type { Batch } from './batch.js';
import { Clearance } from './clearance.js';
import { enterTogether } from './gathering.js';
import { preview } from './preview.js';
import { SendOnce, type Sending } from './send-once.js';
import { inLanes, inTurn } from './turns.js';
import { concludeWrite } from './write-outcome.js';
import type { EnteredWrite } from './write.js';

/** The attempts that have sent a write, and so have got further than the one before. */
const advanced = new WeakSet<CellScope>();

/**
 * The one path of every write: check, preview, approve, check again, send, settle. An earlier
 * attempt at the cell may have gone any part of the way.
 */
export async function performWrites(batch: Batch): Promise<CallOutcome> {
  const { call, hasParts } = batch;
  const { cell, identity } = call;
  const { rehearsal } = cell;
  if (rehearsal instanceof Rehearsal)
    return rehearsal.during(call, rehearseWrites(batch, rehearsal));
  const isResumed = !!call.unfinished;
  if (!isResumed) await enterTogether(await preview(batch));
  const { head, writes } = await readEntered(batch);
  call.unfinished = head;

  const clearance = new Clearance(call, head);
  const restoredAt = await treeWrites.restoreSince(cell.sql, identity.cellId);
  const toSend = writes.filter(({ row }) => !row.repeatsId);
  if (toSend.every(({ row }) => row.state === 'pending')) {
    const hasWaited = !!(await clearance.approval()) || isResumed;
    // Half a batch is worse than none, so all of it is checked before any of it is sent.
    const isLive = !identity.dryRun && !restoredAt;
    if (hasWaited && isLive && toSend.length > 1) await clearance.obtain(toSend);
  }

  const outcomes = await sendAll(writes, batch.lanes, { clearance, restoredAt });
  if (!hasParts) return outcomes[0] as CallOutcome;

  const outcome = reported(outcomeOfAll(outcomes), batch);
  const record = new CallRecord(call);
  await ('error' in outcome
    ? record.failed(outcome.error)
    : record.succeeded({ writes: writes.length }, []));
  return concludeWrite(call, head, 'done', outcome);
}

async function readEntered({
  call,
  writes,
  hasParts,
}: Batch): Promise<{ head: calls.CallRow; writes: EnteredWrite[] }> {
  const rows = await calls.listWithParts(call.cell.sql, call.id);
  const entered = writes.map((write, place): EnteredWrite => {
    const row = rows[hasParts ? place + 1 : place] as calls.CallRow;
    const request = call.journal.requestOf(call.identity.tenant, row);
    return { ...write, call: { ...write.call, id: row.id }, row, request };
  });
  return { head: rows[0] as calls.CallRow, writes: entered };
}

/** After a failure no further write is sent. Those have no outcome. */
function sendAll(
  writes: EnteredWrite[],
  lanes: number,
  sending: Sending,
): Promise<(CallOutcome | undefined)[]> {
  let hasFailed = writes.some(({ row }) => row.state === 'failed' || row.state === 'not_sent');
  let hasMoved = false;
  return inLanes(writes, lanes, (write) =>
    inTurn(write, async () => {
      const { call, row } = write;
      const isUnsent = row.state === 'pending' && !row.repeatsId;
      if (isUnsent && hasFailed) return undefined;
      const mayPause = hasMoved || (!!row.planId && advanced.has(call.cell));
      if (isUnsent && mayPause && isRunningLate(call)) throw call.cell.interrupt('parked');
      const outcome = await new SendOnce(write, sending).outcome();
      hasFailed ||= 'error' in outcome;
      hasMoved ||= isUnsent;
      if (isUnsent) advanced.add(call.cell);
      return outcome;
    }),
  );
}

/** A long batch or approved loop goes on in a further attempt, so that the wall clock does not end it half sent. */
function isRunningLate({ cell, limits }: Call): boolean {
  return performance.now() - cell.rest.awakeSince > limits.wallTimeMs / 2;
}

function reported(outcome: CallOutcome, { writes, leftAlone }: Batch): CallOutcome {
  if (!leftAlone || 'error' in outcome) return outcome;
  return { result: { undone: writes.flatMap(({ call }) => call.undoes ?? []).length, leftAlone } };
}

function outcomeOfAll(outcomes: (CallOutcome | undefined)[]): CallOutcome {
  const results = new Map<number, Json>();
  for (const [place, outcome] of outcomes.entries()) {
    if (outcome && 'result' in outcome) results.set(place, outcome.result);
  }
  const failed = outcomes.findIndex((outcome) => outcome && 'error' in outcome);
  const failure = outcomes[failed];
  if (!failure || !('error' in failure)) return { result: [...results.values()] };

  const applied = [...results.keys()];
  const progress =
    applied.length === failed && applied.every((place) => place < failed)
      ? `The first ${failed} of ${outcomes.length} writes were applied, the next failed, and the rest were not applied.`
      : `${applied.length} of ${outcomes.length} writes were applied, the one at position ${failed} failed, and the rest were not applied.`;
  const { code, message, details } = failure.error;
  return {
    error: { code, message: `${progress} ${message}`, details: { ...details, applied, failed } },
  };
}
