import type { Approval, WriteFailure } from '@bx/contract';
import type { CallOutcome, calls, Journal } from '@bx/journal';

type Row = calls.CallRow;

export function tallyOf(writes: calls.CallStanding[]): Approval['tally'] {
  const groups = Map.groupBy(writes, ({ isStruck, state }) => (isStruck ? 'struck' : state));
  return Object.fromEntries([...groups].map(([status, { length }]) => [status, length]));
}

/** By id, why each of the writes that people let through was not applied. `rows` are all of the request's. */
export async function failuresOf(
  journal: Journal,
  tenant: string,
  { writes, rows }: { writes: Row[]; rows: Row[] },
): Promise<Map<string, WriteFailure>> {
  const madeFor = new Map(rows.map((row) => [row.planId, row]));
  const unapplied = writes
    .filter(({ state, isStruck }) => !isStruck && (state === 'failed' || state === 'not_sent'))
    .map((write) => ({ id: write.id, made: madeFor.get(write.id) ?? write }));
  if (unapplied.length === 0) return new Map();

  const ids = new Set(unapplied.flatMap(({ made }) => [made.id, made.parentId ?? made.id]));
  const outcomes = await journal.outcomesOf(tenant, [...ids]);
  const batches = [...Map.groupBy(rows, ({ parentId }) => parentId).values()];
  const places = new Map(batches.flatMap((parts) => parts.map(({ id }, place) => [id, place])));

  return new Map(
    unapplied.map(({ id, made }) => {
      const [own, ofBatch] = [outcomes.get(made.id), outcomes.get(made.parentId ?? '')];
      if (own) return [id, failureIn(own) ?? { code: 'cell_ended' }];
      const failure = ofBatch && failureOfPart(ofBatch, places.get(made.id));
      return [id, failure ?? { code: 'not_reached' }];
    }),
  );
}

/** A batch's error either names the parts that caused it, or holds for them all. */
function failureOfPart(outcome: CallOutcome, place = -1): WriteFailure | undefined {
  const { stale, failed } = ('error' in outcome && outcome.error.details) || {};
  if (failed !== undefined) return { code: 'other_write_failed' };
  if (!Array.isArray(stale)) return failureIn(outcome);
  return { code: stale.includes(place) ? 'stale' : 'other_write_failed' };
}

function failureIn(outcome: CallOutcome): WriteFailure | undefined {
  if (!('error' in outcome)) return undefined;
  const { code, message, details: { status } = {} } = outcome.error;
  return { code, message, status: typeof status === 'number' ? status : undefined };
}
