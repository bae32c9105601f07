import { type CallOutcome, calls, treeWrites } from '@bx/journal';
import { CallRecord } from '../call-record.js';
import type { Call } from '../call.js';
import type { CellScope } from '../cell-scope.js';
import { awaitGrants } from '../grants/await-grants.js';
import { dryRunWrites } from '../rehearsal/dry-run.js';
import { refuseMadeUpIds } from '../rehearsal/made-up-ids.js';
import { Rehearsal } from '../rehearsal/rehearsal.js';
import { rehearseWrites } from '../rehearsal/rehearse-writes.js';
import { amongOthers } from './among-others.js';
import { isStruckOut, outcomeOfBatch } from './batch-outcome.js';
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
  const { call } = batch;
  const operations = batch.writes.map(({ permitted }) => permitted.operation);
  await awaitGrants(call, operations);
  if (call.identity.dryRun) return dryRunWrites(batch);
  if (!call.unfinished) await refuseMadeUpIds(batch);
  const { rehearsal } = call.cell;
  if (rehearsal instanceof Rehearsal)
    return rehearsal.during(call, rehearseWrites(batch, rehearsal));
  return amongOthers(call.cell, (letOthersFinish) => sendBatch(batch, letOthersFinish));
}

async function sendBatch(batch: Batch, letOthersFinish: () => Promise<void>): Promise<CallOutcome> {
  const { call, hasParts } = batch;
  const { cell, identity } = call;
  const isResumed = !!call.unfinished;
  if (!isResumed) await enterTogether(await preview(batch));
  const entered = await readEntered(batch);
  const { head } = entered;
  let { writes } = entered;
  call.unfinished = head;

  const clearance = new Clearance(call, head);
  const restoredAt = await treeWrites.restoreSince(cell.sql, identity.cellId);
  const toSend = (): EnteredWrite[] => writes.filter(({ row }) => !row.repeatsId && !row.isStruck);
  if (toSend().every(({ row }) => row.state === 'pending')) {
    const approval = await clearance.approval();
    const mayHaveStrikes = !!approval?.round || approval?.decisions.some(({ struck }) => struck);
    if (mayHaveStrikes) ({ writes } = await readEntered(batch));
    // Half a batch is worse than none, so all of it is checked before any of it is sent.
    if ((approval || isResumed) && !restoredAt && toSend().length > 1)
      await clearance.obtain(toSend());
  }

  if (!hasParts && writes[0]?.row.isStruck) await letOthersFinish();
  const outcomes = await sendAll(writes, batch.lanes, { clearance, restoredAt });
  if (!hasParts) return outcomes[0] as CallOutcome;

  if (outcomes.some(isStruckOut)) await letOthersFinish();
  const outcome = await outcomeOfBatch(batch, outcomes);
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

/** After a failure no further write is sent. Those have no outcome. A strike is no failure. */
function sendAll(
  writes: EnteredWrite[],
  lanes: number,
  sending: Sending,
): Promise<(CallOutcome | undefined)[]> {
  let hasFailed = writes.some(
    ({ row }) => !row.isStruck && ['failed', 'not_sent'].includes(row.state),
  );
  let hasMoved = false;
  return inLanes(writes, lanes, (write) =>
    inTurn(write, async () => {
      const { call, row } = write;
      const isUnsent = row.state === 'pending' && !row.repeatsId;
      if (isUnsent && hasFailed) return undefined;
      const mayPause = hasMoved || (!!row.planId && advanced.has(call.cell));
      if (isUnsent && mayPause && isRunningLate(call)) throw call.cell.interrupt('parked');
      const outcome = await new SendOnce(write, sending).outcome();
      hasFailed ||= 'error' in outcome && !isStruckOut(outcome);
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
