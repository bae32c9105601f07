import { BxError, type Json } from '@bx/contract';
import { shownAfter } from '../../undo/envelopes.js';
import { inLanes, inTurn } from '../turns.js';
import { readParentsOf } from '../write-parents.js';
import { checkScope } from '../write-scope.js';
import { withoutEchoes, type Write } from '../write.js';
import { type Baseline, fieldsSetBy, type Seen } from './baseline.js';
import { findOutsideEdit } from './outside-edits.js';
import { type Reading, readRecord } from './record-reads.js';

const READS_AT_ONCE = 16;

interface RecordCheck extends Seen {
  reading?: Reading;
  isStale: boolean;
}

/** A write beside its record as that is now. */
export interface Checked<W extends Write> extends RecordCheck {
  write: W;
  /** The record as the batch's earlier writes will leave it; undefined if there is no read for it. */
  before: Json | undefined;
  /** A role lets it go without approval. A rule may still ask for one. */
  isUnattended: boolean;
}

interface Comparison<W> {
  seen: (write: W, current: Reading) => Promise<Seen>;
  /** By default, worked out from the baseline. */
  sets?: (write: W) => string[] | undefined;
}

/** Reads each record once, looks for outside edits, and refuses writes beyond the caller's rows. */
export async function checkRecords<W extends Write>(
  writes: W[],
  comparison: Comparison<W>,
): Promise<Checked<W>[]> {
  const groups = [
    ...Map.groupBy(writes, (write) => (write.facts.record ? write.recordKey : write)),
  ];
  const checks = await inLanes(groups, READS_AT_ONCE, ([, alike]) => checkOne(alike, comparison));

  await readParentsOf(
    groups.flatMap(([, alike], place) =>
      alike.map((write) => ({ write, before: checks[place]?.reading?.real })),
    ),
  );

  const checked = new Map<W, Checked<W>>();
  for (const [place, [, alike]] of groups.entries()) {
    const check = checks[place] as RecordCheck;
    let before = check.reading?.real;
    for (const write of alike) {
      checked.set(write, { ...check, write, before, isUnattended: checkScope(write, before) });
      before = shownAfter(write.facts, before ?? null);
    }
  }
  return writes.map((write) => checked.get(write) as Checked<W>);
}

export function staleError(writes: Write[], changed: Write[]): BxError {
  const record = changed[0]?.shownFacts.record;
  const stale = changed.map(({ place }) => place);
  const read = `${record?.operation.name} ${JSON.stringify(record?.args)}`;
  const message =
    writes.length === 1
      ? `The record changed after it was read, so this was not sent. Read it again (${read}), and decide anew.`
      : `${stale.length} of ${writes.length} records changed after they were read, so nothing was sent. Read them again (${read} is one), and decide anew.`;
  return new BxError('stale', message, { details: { stale, applied: [] } });
}

function checkOne<W extends Write>(
  alike: W[],
  { seen, sets }: Comparison<W>,
): Promise<RecordCheck> {
  const write = alike[0] as W;
  const setBy = (baseline: Baseline): string[] =>
    alike.flatMap((one) => sets?.(one) ?? fieldsSetBy(one, baseline));
  const check = async (): Promise<RecordCheck> => {
    const first = await readRecord(write);
    if (!first) return { isStale: false };
    const { baseline, follows } = await seen(write, first);
    if (!baseline) return { reading: first, follows, isStale: false };
    const { isEdited, reading } = await findOutsideEdit(write, baseline, setBy(baseline), first);
    return { reading, baseline, follows, isStale: isEdited };
  };
  return inTurn(write, check).catch((error: unknown) => {
    throw withoutEchoes(write.call, error);
  });
}
