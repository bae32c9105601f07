import { setTimeout as sleep } from 'node:timers/promises';
import { type CellScope, cellEnded } from '../cell-scope.js';
import { planOf } from '../rehearsal/outlook.js';
import { requestCovering } from './asking.js';
import { enterWrites, type Refusals } from './enter-writes.js';
import type { Previewed } from './preview.js';
import { rulesOver } from './requirements.js';

const QUIET_MS = 50;
/** How long after the latest write the others wait for calls that may lead to more. */
const PATIENCE_MS = 2000;

interface Gathering {
  batches: Previewed[];
  joinedAt: number;
  entered: Promise<Refusals>;
}

const open = new WeakMap<CellScope, Gathering>();

/**
 * Journals a batch together with those that the cell makes at the same time, so that they are put
 * to a person as one request. Nothing joins a request once it has been made.
 */
export async function enterTogether(batch: Previewed): Promise<void> {
  const { call, writes } = batch;
  const { cell } = call;
  const mayBeAsked = cell.openCalls > 1 && rulesOver(call, writes).length > 0;
  await (await planOf(call)).match(writes);
  const isDecided = !!requestCovering(writes);
  const needsPerson = writes.some(({ isUnattended, request }) => !isUnattended || request.doubts);
  const waits = !isDecided && (mayBeAsked || needsPerson);

  const refusal = (await (waits ? join(cell, batch) : enterWrites([batch]))).get(batch);
  if (refusal) throw await refusal();
}

function join(cell: CellScope, batch: Previewed): Promise<Refusals> {
  let gathering = open.get(cell);
  if (!gathering) {
    const { promise, resolve } = Promise.withResolvers<Refusals>();
    open.set(cell, (gathering = { batches: [], joinedAt: 0, entered: promise }));
    resolve(closeWhenQuiet(cell, gathering));
  }
  gathering.batches.push(batch);
  gathering.joinedAt = performance.now();
  return gathering.entered;
}

async function closeWhenQuiet(cell: CellScope, gathering: Gathering): Promise<Refusals> {
  for (let isQuiet = false; !isQuiet && !cell.ended.aborted;) {
    const seen = cell.activity;
    await sleep(QUIET_MS);
    isQuiet =
      (cell.activity === seen && cell.openCalls === gathering.batches.length) ||
      performance.now() - gathering.joinedAt > PATIENCE_MS;
  }
  open.delete(cell);
  if (cell.ended.aborted) throw cellEnded();
  return enterWrites(gathering.batches);
}
