// Which of some past writes can be taken back now, and by what.

import { type Json, scalarText } from '@bx/contract';
import { matchKey, type RecordPrint } from '@bx/journal';
import type { RelatedCall } from '@bx/plugin';
import type { Call } from '../call.js';
import { printOf } from '../writes/current/record-print.js';
import { readRecord } from '../writes/current/record-reads.js';
import { inLanes } from '../writes/turns.js';
import type { Write } from '../writes/write.js';
import { shownAfter } from './envelopes.js';
import { inverseOf } from './inverse.js';
import type { PastWrite } from './past-writes.js';
import { changedNothing, isAsLeft, sideEffectsOf, wasFollowedBy } from './since-then.js';
import { undoingWrite } from './undoing-write.js';

const READS_AT_ONCE = 16;

export interface Undoing {
  past: PastWrite;
  inverse: RelatedCall;
  /** More than the one write, if a deleted record is made again as it was before them all. */
  undoes: string[];
  /** The record as it was when this was planned. */
  basedOn?: RecordPrint;
}

type Step = Undoing | { past: PastWrite; leftAlone: 'changed' | 'irreversible' };

/** Takes and returns them newest first. A write that changed nothing gets no step. */
export async function planUndo(head: Call, all: PastWrite[]): Promise<Step[]> {
  const writes = all.filter((past) => !changedNothing(past));
  const readers = new Map(writes.map((past) => [past, readerOf(head, past)]));
  const byRecord = Map.groupBy(writes, (past) => {
    const record = readers.get(past)?.facts.record;
    const place = Object.values(record?.place ?? {}).map(scalarText);
    return record ? matchKey(record.operation.name, place) : past;
  });
  const planned = await inLanes([...byRecord.values()], READS_AT_ONCE, (alike) =>
    planRecord(head, alike, readers.get(alike[0] as PastWrite)),
  );
  const steps = new Map(planned.flat().map((step) => [step.past.id, step]));
  return writes.flatMap(({ id }) => steps.get(id) ?? []);
}

/** A write through which the record can be read. A create has no record, but its inverse has. */
function readerOf(head: Call, past: PastWrite): Write | undefined {
  const { record, collection } = past.facts;
  const named = record ? past : inverseFor(head, past);
  if (!named) return undefined;
  const write = undoingWrite(head, named, past);
  const { record: read, setsState, applyTo } = write.facts;
  const isSame = read?.operation.name === (record ?? collection?.member)?.operation.name;
  // Where a connector does not say what a write creates, a declared deletion does.
  return isSame || (setsState && applyTo({}) === null) ? write : undefined;
}

/** Goes back through one record's writes, for as long as nobody else's edit comes between. */
async function planRecord(head: Call, writes: PastWrite[], reader?: Write): Promise<Step[]> {
  const reading = reader && (await readRecord(reader));
  const basedOn = reading && printOf(head, reading.real);
  const steps = new Set<Step>();
  let now = reading?.real;
  let last: Undoing | undefined;

  for (const past of writes) {
    const isUntouched = last
      ? wasFollowedBy(head, past, last.past)
      : !reader || !reading || (await isAsLeft(reader, past, reading));
    if (last && isUntouched && reading?.real === null && !last.inverse.operation.record) {
      // The record is not there yet for a second write, so it is made as it was before both.
      const merged = { ...last.past, before: past.before };
      const inverse = past.before && inverseFor(head, merged);
      if (inverse)
        Object.assign(last, { past: merged, inverse, undoes: [...last.undoes, past.id] });
      else if (past.before) steps.add({ past, leftAlone: 'irreversible' });
      else {
        steps.delete(last);
        [last, now] = [undefined, null];
      }
      continue;
    }

    const alsoChanged = reader && sideEffectsOf(reader, past);
    const inverse = inverseFor(head, { ...past, alsoChanged }, isUntouched ? now : undefined);
    if (inverse && isUntouched) {
      steps.add((last = { past, inverse, undoes: [past.id], basedOn }));
      const facts = past.connector.inspectWrite(inverse.operation, inverse.args);
      now = shownAfter(facts, now ?? null) ?? undefined;
    } else steps.add({ past, leftAlone: inverse ? 'changed' : 'irreversible' });
  }
  return [...steps];
}

function inverseFor(head: Call, past: PastWrite, now?: Json): RelatedCall | undefined {
  return inverseOf(past, head.directory.inverseOf(head.identity.tenant, past.operation.name), now);
}
