import { isJsonObject, type Json } from '@bx/contract';
import type { CallOutcome, RecordPrint } from '@bx/journal';
import { saveTokens } from '../call-record.js';
import { judgeOf } from '../flows/judge-of.js';
import { requestCovering } from '../writes/asking.js';
import { outcomeOfBatch } from '../writes/batch-outcome.js';
import type { Batch } from '../writes/batch.js';
import { printOf, withoutEnvelope } from '../writes/current/record-print.js';
import type { PreviewedWrite } from '../writes/preview.js';
import { denialOf } from '../writes/strikes.js';
import { recordedResult } from '../writes/write-outcome.js';
import { judgeRepeats, previewUnder } from './predict-writes.js';
import type { Predictions } from './predictions.js';
import type { Rehearsal } from './rehearsal.js';

/** Checks and previews a batch as the real cell would, and answers it with predictions. */
export async function rehearseWrites(batch: Batch, rehearsal: Rehearsal): Promise<CallOutcome> {
  const { call } = batch;
  const { plan, predictions, strikes, unjournalled } = rehearsal;
  const waiting = rehearsal.meet(call);
  const previewed = waiting ?? (await previewUnder(predictions, batch));
  const { writes } = previewed;

  const outcomes = await call.cell.exclusively(async () => {
    const { history, verdicts } = await judgeRepeats(previewed, unjournalled);
    const fresh = writes.filter(({ place }) => verdicts[place]?.kind === 'new');
    if (!waiting) await plan.match(fresh, rehearsal.results);
    const toSend = new Set(fresh.filter((write) => !strikes.cover(write)));
    if (!waiting) {
      // One request decides a batch, so this one must hold all that no earlier one holds whole.
      if (!requestCovering([...toSend])) plan.lapse([...toSend]);
      for (const write of toSend) write.request.print = printToMatch(write, predictions);
    }

    const all: CallOutcome[] = [];
    for (const write of writes) {
      const verdict = verdicts[write.place];
      if (verdict?.kind === 'repair') {
        unjournalled.repairedIds.add(verdict.of.id);
        all.push({ result: (await recordedResult(call, verdict.of.id)) ?? null });
      } else if (toSend.has(write)) {
        if (!waiting) note(write, rehearsal);
        unjournalled.add(history.asEarlier(write));
        const result = predict(write, rehearsal);
        judgeOf(call).assume(
          { callId: write.call.id, operation: write.call.name },
          write.request,
          result,
        );
        all.push({ result });
      } else all.push({ error: await denialOf(write.call, [write.planned?.id]) });
    }
    return all;
  });
  if (!waiting) rehearsal.clock = call.clock;
  await saveTokens(call, ...writes.map((write) => write.call));
  return batch.hasParts ? outcomeOfBatch(batch, outcomes) : (outcomes[0] as CallOutcome);
}

function note(write: PreviewedWrite, { found, predictions }: Rehearsal): void {
  const { call, request, permitted } = write;
  if (found.length >= call.limits.maxChanges) throw call.cell.interrupt('parked');
  const { arguments: args = {}, before = null, after = null } = request;
  // An approver without the caller's masks is shown the clear arguments.
  request.placeholders = predictions.placeholdersIn([args, permitted.clearArgs, before, after]);
  if (!write.planned) found.push(write);
}

/** How the real cell must find the write's record, as far as that can be foreseen. */
function printToMatch(write: PreviewedWrite, predictions: Predictions): RecordPrint | undefined {
  const {
    call,
    request,
    reading,
    facts: { record },
  } = write;
  if (!record || !request.print || predictions.placeholdersIn(record.args).length > 0)
    return undefined;
  const given = predictions.originOf(record)?.given;
  const row = withoutEnvelope(reading?.real ?? null);
  if (!given || !isJsonObject(row))
    return { ...request.print, isPredicted: predictions.hasChanged(record) };
  const known = Object.entries(row).filter(([name]) => given.includes(name));
  return { ...printOf(call, Object.fromEntries(known)), isPredicted: true };
}

function predict(write: PreviewedWrite, { predictions, results }: Rehearsal): Json {
  const { result } = predictions.apply(write);
  for (const id of [write.call.id, write.planned?.id ?? write.call.id]) results.set(id, result);
  return result;
}
