// What a cell has yet to write, as the real cell learns it from a rehearsal.

import type { approvals } from '@bx/governance';
import { calls, type history, plannedWrites } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import { entryFor } from '../call-record.js';
import type { Call } from '../call.js';
import { type CellScope, cellEnded } from '../cell-scope.js';
import { refreshed } from '../standing.js';
import type { Previewed, PreviewedWrite } from '../writes/preview.js';
import { marksOf } from '../writes/repeats.js';
import { Strikes } from '../writes/strikes.js';
import { Plan } from './plan.js';
import { Rehearsal } from './rehearsal.js';
import { TreePast } from './tree-past.js';

export interface Outlook {
  /** Those that no earlier request of the cell covers. */
  writes: PreviewedWrite[];
  isComplete: boolean;
  output?: approvals.StoredOutput;
  /** Earlier planned writes that the cell is no longer going to make. */
  overtakenIds: string[];
  /** The rehearsal's tape, if its writes may depend on what it read from the clock. */
  clock?: history.Clock;
}

const plans = new WeakMap<CellScope, Promise<Plan>>();

export function planOf(call: Call): Promise<Plan> {
  const { cell } = call;
  const plan =
    plans.get(cell) ?? (cell.binding.attempt > 1 ? Plan.load(call) : Promise.resolve(new Plan()));
  plans.set(cell, plan);
  return plan;
}

/** Has the worker run the cell again in a throwaway sandbox, on past the batches that wait. */
export async function rehearseRest(waiting: Previewed[]): Promise<Outlook> {
  const { call, leftAlone } = waiting[0] as Previewed;
  // An undo is all that its cell does.
  if (leftAlone) return { writes: [], isComplete: true, overtakenIds: [] };
  const { cell, directory, identity } = call;
  const { activity } = cell;
  const tapes = [
    await calls.latestClock(cell.sql, identity.cellId),
    ...waiting.map((one) => one.call.clock),
  ];
  const clock = tapes.reduce((longest, one) =>
    readingsOf(one) > readingsOf(longest) ? one : longest,
  );

  const rehearsal = new Rehearsal(
    waiting,
    await Plan.load(call),
    await Strikes.of(cell.sql, call),
    await TreePast.load(cell.sql, identity.rootSessionId),
  );
  const { rehearsalMs } = directory.approvalsOf(identity.tenant);
  if (rehearsalMs > 0) await cell.stage.perform(rehearsal, { clock, limitMs: rehearsalMs });
  if (cell.ended.aborted) throw cellEnded();
  // What a rehearsal has read leaves it only here.
  await refreshed(call);
  if (!rehearsal.hasCaughtUp) return { writes: [], isComplete: false, overtakenIds: [] };

  const { found, plan, predictions } = rehearsal;
  const { isComplete, output } = rehearsal.end;
  // Another thread that has gone on has done so by the real tape, which must then be kept.
  const stoodStill = cell.activity === activity && cell.openCalls === waiting.length;
  const hasReadClock = found.length > 0 && readingsOf(rehearsal.clock) > readingsOf(clock);
  return {
    writes: [...found],
    isComplete,
    output: output && {
      ...output,
      placeholders: predictions.placeholdersIn(Object.values(output)),
    },
    overtakenIds: [...plan.takeLapsed(), ...(isComplete ? plan.open.keys() : [])],
    clock: stoodStill && hasReadClock ? rehearsal.clock : undefined,
  };
}

/** Done before totals are judged, or a write would count beside the planned one that it replaces. */
export async function dropOvertaken(
  sql: Sql,
  call: Call,
  { overtakenIds }: Outlook,
): Promise<void> {
  await plannedWrites.drop(sql, (await planOf(call)).remove(overtakenIds));
}

/** Journals the writes that the request which names `askedWith` will hold beside the real ones. */
export async function enterPlan(
  sql: Sql,
  call: Call,
  { writes, clock }: Outlook,
  askedWith: string,
): Promise<void> {
  const { cell, journal, identity } = call;
  const plan = await planOf(call);
  const entries = writes.map((write, place): calls.NewCall => {
    const { id, operation } = entryFor(write.call);
    const { isAgain } = write.permitted;
    plan.add({ id, operation, isAgain, askedWith, request: write.request });
    return {
      ...{ id, operation, matchKey: id, occurrence: 0, kind: 'planned', state: 'pending' },
      isAgain,
      fingerprint: marksOf(write).fingerprint,
      clock: place === 0 ? clock : undefined,
      sealedRequest: journal.sealRequest(identity.tenant, id, write.request),
    };
  });
  if (!(await calls.insert(sql, cell.binding, entries))) throw cell.interrupt('retry');
}

function readingsOf(clock: history.Clock | undefined): number {
  return clock?.readings ?? 0;
}
