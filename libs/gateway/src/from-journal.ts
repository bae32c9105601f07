// What the journal of a cell's earlier attempts says about a request.

import type { Json } from '@bx/contract';
import { type CallOutcome, type Journal, matchKey } from '@bx/journal';
import { describeSpan, isOutage } from '@bx/runtime';
import type { Call, Request } from './call.js';
import { cellEnded, type CellScope } from './cell-scope.js';
import { isTask } from './tasks/task-call.js';
import { itemsOf } from './writes/batch.js';

type Place = Pick<Call, 'matchKey' | 'occurrence' | 'unfinished'>;

/** Gives the request its place, and the outcome that it had. Throws if it may not be made anew. */
export async function consultJournal(
  journal: Journal,
  { cell, peer, name, args }: Request,
): Promise<Place & { recorded?: CallOutcome }> {
  if (cell.ended.aborted) throw cellEnded();
  const { tenant, replayOf } = cell.binding;
  const replay = await cell.journal();
  const key = matchKey(name, args);
  const { occurrence, entry } = replay.match(key);
  const place = { matchKey: key, occurrence, unfinished: entry };
  if (entry && replay.printedOtherwise(entry, peer.clock?.printed)) {
    throw cell.interrupt('diverged');
  }

  const recorded = entry && (await journal.outcomeOf(tenant, entry.id));
  describeSpan({ 'bx.call.source': recorded ? 'journal' : 'live' });
  if (recorded) {
    cell.facts.add(name, recorded);
    if (entry.kind === 'write' && 'result' in recorded) {
      cell.rehearsal?.predictions.learnFrom(name, recorded.result);
    }
    await replay.inOriginalOrder(entry.id, async () => {
      for await (const rows of journal.chunksOf(tenant, entry.id, recorded)) {
        await peer.notify('rows', { rows });
      }
    });
    return { ...place, recorded };
  }

  // A past cell's replay touches no business system, and a resumed cell's only once caught up.
  if (replayOf) await replay.awaitCutOff();
  if (replayOf || (!entry && !(await replay.mayGoBeyond()))) throw cell.interrupt('diverged');
  // A rehearsal cannot know how a call that is under way will end, or what a subagent would say.
  if (cell.rehearsal && (entry || isTask(name))) throw cell.interrupt('parked');
  return place;
}

/**
 * A `.map` of writes is one batch. Any other is answered with null, and the SDK then makes its
 * calls one by one. So is one whose journal shows that it went that way before.
 */
export async function mapsAsOne(
  cell: CellScope,
  args: Json,
  isWrite: (operation: string) => boolean,
): Promise<boolean> {
  const items = itemsOf(args);
  const replay = await cell.journal().catch((error: unknown) => {
    throw isOutage(error) ? cell.interrupt('retry') : error;
  });
  if (replay.expects(matchKey('map', args))) return true;
  if (cell.binding.replayOf) return false;
  return items.every(
    ({ operation, arguments: one }) =>
      isWrite(operation) && !replay.expects(matchKey(operation, one)),
  );
}
