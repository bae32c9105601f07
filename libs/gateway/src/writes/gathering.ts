import { setTimeout as sleep } from 'node:timers/promises';
import type { calls } from '@bx/store';
import { type CellScope, cellEnded } from '../cell-scope.js';
import { enterWrites } from './enter-writes.js';
import type { PlannedWrite } from './plan-write.js';

const QUIET_MS = 50;
/** How long after the latest write the others wait for calls that may lead to more. */
const PATIENCE_MS = 2000;

interface Gathering {
  writes: PlannedWrite[];
  joinedAt: number;
  entered: Promise<calls.CallRow[]>;
}

const open = new WeakMap<CellScope, Gathering>();

/**
 * Journals a write together with those that the cell makes at the same time, so that they are put
 * to a person as one request. Nothing joins a request once it has been made.
 */
export async function enterTogether(write: PlannedWrite): Promise<calls.CallRow> {
  const { cell, directory, identity, id } = write.call;
  const { rules } = directory.approvalsOf(identity.tenant);
  const mayBeAsked = rules.some((rule) => rule.covers(write.permitted.operation.name));
  const waits = !identity.dryRun && (!write.isUnattended || (mayBeAsked && cell.openCalls > 1));

  const rows = await (waits ? join(cell, write) : enterWrites([write]));
  return rows.find((row) => row.id === id) as calls.CallRow;
}

function join(cell: CellScope, write: PlannedWrite): Promise<calls.CallRow[]> {
  let gathering = open.get(cell);
  if (!gathering) {
    const { promise, resolve } = Promise.withResolvers<calls.CallRow[]>();
    open.set(cell, (gathering = { writes: [], joinedAt: 0, entered: promise }));
    resolve(closeWhenQuiet(cell, gathering));
  }
  gathering.writes.push(write);
  gathering.joinedAt = performance.now();
  return gathering.entered;
}

async function closeWhenQuiet(cell: CellScope, gathering: Gathering): Promise<calls.CallRow[]> {
  for (let isQuiet = false; !isQuiet && !cell.ended.aborted;) {
    const seen = cell.activity;
    await sleep(QUIET_MS);
    isQuiet =
      (cell.activity === seen && cell.openCalls === gathering.writes.length) ||
      performance.now() - gathering.joinedAt > PATIENCE_MS;
  }
  open.delete(cell);
  if (cell.ended.aborted) throw cellEnded();
  return enterWrites(gathering.writes);
}
