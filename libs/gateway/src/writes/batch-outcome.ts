import { type CallOutcome, calls } from '@bx/journal';
import type { Batch } from './batch.js';

/** Undefined for a write that was never sent, because an earlier one had failed. */
type Outcomes = (CallOutcome | undefined)[];

export function isStruckOut(outcome: CallOutcome | undefined): boolean {
  return !!outcome && 'error' in outcome && !!outcome.error.details?.struck;
}

/** What the code gets for a change set, a `.map` or an undo. */
export async function outcomeOfBatch(batch: Batch, outcomes: Outcomes): Promise<CallOutcome> {
  const placesOf = (test: (outcome: Outcomes[number]) => boolean): number[] =>
    outcomes.flatMap((outcome, place) => (test(outcome) ? place : []));
  const applied = placesOf((outcome) => !!outcome && 'result' in outcome);
  const struck = placesOf(isStruckOut);
  const [failed] = placesOf((outcome) => !!outcome && 'error' in outcome && !isStruckOut(outcome));
  const results = outcomes.map((one) => (one && 'result' in one ? one.result : null));
  if (failed === undefined && batch.leftAlone) return reportOfUndo(batch, outcomes);

  const failure = outcomes[failed ?? struck[0] ?? -1];
  if (!failure || !('error' in failure)) return { result: results };
  const { code, message, details } = failure.error;
  if (failed === undefined) {
    const progress = `${struck.length} of ${outcomes.length} writes were struck out, and the other ${applied.length} were applied.`;
    const all = { ...details, applied, struck, results };
    return { error: { code, message: `${progress} ${message}`, details: all } };
  }
  const progress =
    applied.length === failed && applied.every((place) => place < failed)
      ? `The first ${failed} of ${outcomes.length} writes were applied, the next failed, and the rest were not applied.`
      : `${applied.length} of ${outcomes.length} writes were applied, the one at position ${failed} failed, and the rest were not applied.`;
  return {
    error: { code, message: `${progress} ${message}`, details: { ...details, applied, failed } },
  };
}

async function reportOfUndo(batch: Batch, outcomes: Outcomes): Promise<CallOutcome> {
  const leftAlone = [...(batch.leftAlone ?? [])];
  let undone = 0;
  for (const { call, place } of batch.writes) {
    for (const callId of call.undoes ?? []) {
      if (!isStruckOut(outcomes[place])) undone++;
      else {
        const { operation } = await calls.get(call.cell.sql, callId);
        leftAlone.push({ callId, operation, reason: 'struck' });
      }
    }
  }
  return { result: { undone, leftAlone } };
}
