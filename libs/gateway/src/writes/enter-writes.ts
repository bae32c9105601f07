import { BxError } from '@bx/contract';
import { reservations } from '@bx/governance';
import { calls, plannedWrites, treeWrites } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import type { Call } from '../call.js';
import {
  dropOvertaken,
  enterPlan,
  type Outlook,
  planOf,
  rehearseRest,
} from '../rehearsal/outlook.js';
import { askForApproval, whatNeedsApproval } from './asking.js';
import { entriesOf } from './entries.js';
import type { Previewed, PreviewedWrite } from './preview.js';
import { refusalOf } from './refusals.js';
import { History, type Marks, marksOf } from './repeats.js';
import { totalsOver } from './requirements.js';
import { Strikes } from './strikes.js';
import type { Write } from './write.js';

/** A batch that was kept out of the journal, with the reason. Nothing of it is sent. */
export type Refusals = Map<Previewed, () => Promise<BxError>>;

/** Rolls back a transaction that would ask people, since the rest of the cell is rehearsed first. */
class MustRehearse extends Error {}

/** Journals batches that one cell made together, and asks for any approval, in one transaction. */
export async function enterWrites(batches: Previewed[]): Promise<Refusals> {
  const { call } = batches[0] as Previewed;
  const { cell, identity } = call;
  const plan = await planOf(call);
  do {
    await cell.stage.vacancy();
    await plan.match(batches.flatMap(({ writes }) => writes));
    await plannedWrites.drop(cell.sql, plan.takeLapsed());
    try {
      return await enter(batches);
    } catch (error) {
      if (!(error instanceof MustRehearse)) throw error;
    }
  } while (cell.stage.isTaken);

  return cell.stage.hold(async () => {
    const outlook = await rehearseRest(batches);
    const refusals = await enter(batches, outlook);
    if (!outlook.clock) return refusals;
    // Only a replay can give the code the times that are in the request.
    cell.wakeups.wake(identity.cellId);
    throw cell.interrupt('parked');
  });
}

function enter(batches: Previewed[], outlook?: Outlook): Promise<Refusals> {
  const { call } = batches[0] as Previewed;
  const { cell, identity } = call;
  const writes = [...batches.flatMap((batch) => batch.writes), ...(outlook?.writes ?? [])];
  const marks = new Map<Write, Marks>(writes.map((write) => [write, marksOf(write)]));
  const moreMayFollow = (outlook && !outlook.isComplete) || undefined;

  const work = async (sql: Sql): Promise<Refusals> => {
    await treeWrites.lock(sql, identity.rootSessionId);
    await reservations.lock(sql, totalsOver(call, writes));
    const history = await History.of(sql, call, marks);

    const refusals: Refusals = new Map();
    const toSend = new Map<Previewed, PreviewedWrite[]>();
    const entries: calls.NewCall[][] = [];
    for (const batch of batches) {
      const verdicts = history.judge(batch.writes, (all) => !refusalOf(batch, all));
      const refusal = refusalOf(batch, verdicts);
      if (refusal) {
        refusals.set(batch, refusal);
        continue;
      }
      entries.push(entriesOf(batch, verdicts, marks, moreMayFollow));
      toSend.set(
        batch,
        batch.writes.filter(({ place }) => verdicts[place]?.kind === 'new'),
      );
    }
    if (!(await calls.insert(sql, cell.binding, entries.flat()))) throw cell.interrupt('retry');

    await claimUndone(sql, [...toSend.values()].flat());
    await followPlan(sql, batches, toSend);
    if (outlook) await dropOvertaken(sql, call, outlook);
    await setAsideStruck(sql, call, toSend);
    const question = await whatNeedsApproval(sql, call, toSend, history);
    if (question.calls.length === 0) return refusals;
    if (!outlook) throw new MustRehearse();
    await enterPlan(sql, call, outlook, question.calls[0]?.id as string);
    // It may quote a refused write's record, of which the journal has nothing to judge viewers by.
    const output = refusals.size === 0 ? outlook.output : undefined;
    await askForApproval(sql, call, question, { ...outlook, output }, history);
    return refusals;
  };
  // One at a time, or a cell's threads would hold every connection while they waited for the tree.
  return cell.exclusively(() => cell.transaction(work));
}

async function claimUndone(sql: Sql, writes: Write[]): Promise<void> {
  const claims = writes.flatMap(
    ({ call }) => call.undoes?.map((id) => [id, call.id] as const) ?? [],
  );
  if (claims.length === 0 || (await calls.claimForUndo(sql, new Map(claims)))) return;
  throw new BxError('duplicate', 'Another undo of these writes has just begun. Nothing was sent.');
}

/** What has been struck out is not asked about again, and does not go unattended. */
async function setAsideStruck(
  sql: Sql,
  call: Call,
  toSend: Map<Previewed, PreviewedWrite[]>,
): Promise<void> {
  const all = [...toSend.values()].flat();
  const struck = new Set(all.filter((await Strikes.of(sql, call, all)).cover));
  await calls.strike(
    sql,
    [...struck].map((write) => write.call.id),
  );
  for (const [batch, writes] of toSend) {
    toSend.set(
      batch,
      writes.filter((write) => !struck.has(write)),
    );
  }
}

/** A write that is refused, or answered by an earlier one, has still used up its planned one. */
async function followPlan(
  sql: Sql,
  batches: Previewed[],
  toSend: Map<Previewed, PreviewedWrite[]>,
): Promise<void> {
  const made = new Map(
    [...toSend.values()]
      .flat()
      .flatMap(({ planned, call }) => (planned ? [[planned.id, call.id] as const] : [])),
  );
  const used = batches.flatMap(({ writes }) => writes).flatMap(({ planned }) => planned?.id ?? []);
  await plannedWrites.markMade(sql, made);
  await plannedWrites.drop(
    sql,
    used.filter((id) => !made.has(id)),
  );
}
