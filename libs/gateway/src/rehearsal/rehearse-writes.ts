import type { Json } from '@bx/contract';
import type { CallOutcome } from '@bx/journal';
import { saveTokens } from '../call-record.js';
import { type Call, maskerFor } from '../call.js';
import { Disclosure } from '../disclosure.js';
import { requestCovering } from '../writes/asking.js';
import type { Batch } from '../writes/batch.js';
import { lastSeen } from '../writes/current/baseline.js';
import { preview, type PreviewedWrite } from '../writes/preview.js';
import { refusalOf } from '../writes/refusals.js';
import { History, marksOf } from '../writes/repeats.js';
import { placeKey, type Write } from '../writes/write.js';
import type { Rehearsal } from './rehearsal.js';

/** Checks and previews a batch as the real cell would, and answers it with predictions. */
export async function rehearseWrites(batch: Batch, rehearsal: Rehearsal): Promise<CallOutcome> {
  const { call } = batch;
  const waiting = rehearsal.meet(call);
  const previewed = waiting ?? (await previewAnew(batch, rehearsal));

  const results = await call.cell.exclusively(async () => {
    const marks = new Map(previewed.writes.map((write) => [write as Write, marksOf(write)]));
    const history = await History.of(call.cell.sql, call, marks, rehearsal.unjournalled);
    const verdicts = history.judge(previewed.writes, (all) => !refusalOf(previewed, all));
    const refusal = refusalOf(previewed, verdicts);
    if (refusal) throw await refusal();

    if (!waiting) {
      const toSend = previewed.writes.filter(({ place }) => verdicts[place]?.kind === 'new');
      await rehearsal.plan.match(toSend, rehearsal.results);
      // One request decides a batch, so this one must hold all that no earlier one holds whole.
      if (!requestCovering(toSend)) rehearsal.plan.lapse(toSend);
    }

    const shown: Json[] = [];
    for (const write of previewed.writes) {
      const verdict = verdicts[write.place];
      if (verdict?.kind === 'repair') {
        rehearsal.unjournalled.repairedIds.add(verdict.of.id);
        shown.push(await recordedResult(call, verdict.of.id));
        continue;
      }
      if (!waiting) note(write, rehearsal);
      rehearsal.unjournalled.writes.push(history.asEarlier(write));
      shown.push(predict(write, rehearsal));
    }
    return shown;
  });
  if (!waiting) rehearsal.clock = call.clock;
  await saveTokens(call, ...previewed.writes.map((write) => write.call));
  return { result: batch.hasParts ? results : (results[0] ?? null) };
}

/** The journal lacks the rehearsal's own reads, which are as good as the preview's. */
function previewAnew(batch: Batch, { seen }: Rehearsal): Promise<Batch<PreviewedWrite>> {
  return preview(batch, async (write, current) => {
    const { baseline, follows } = await lastSeen(write, current);
    const list = write.shownFacts.record?.list;
    const keys = [write.recordKey, list && placeKey(write.call, list)];
    return keys.some((key) => key && seen.has(key)) ? { follows } : { baseline, follows };
  });
}

function note(write: PreviewedWrite, rehearsal: Rehearsal): void {
  const { found, predictions, seen } = rehearsal;
  const { call, request, recordKey, shownFacts } = write;
  if (found.length >= call.limits.maxChanges) throw call.cell.interrupt('parked');

  const isMadeUp = predictions.placeholdersIn(shownFacts.record?.args ?? null).length > 0;
  const isPredicted =
    !!recordKey && rehearsal.unjournalled.writes.some((one) => one.recordKey === recordKey);
  request.print = request.print && !isMadeUp ? { ...request.print, isPredicted } : undefined;
  const { arguments: args = {}, before = null, after = null } = request;
  request.placeholders = predictions.placeholdersIn([args, before, after]);
  if (recordKey) seen.add(recordKey);
  if (!write.planned) found.push(write);
}

function predict(write: PreviewedWrite, { predictions, results, seen }: Rehearsal): Json {
  const { call, permitted, planned, recordKey } = write;
  const result = new Disclosure(call, permitted).ofWrite(predictions.apply(write));
  if (recordKey) seen.add(recordKey);
  for (const id of [call.id, planned?.id ?? call.id]) results.set(id, result);
  return result;
}

async function recordedResult(call: Call, id: string): Promise<Json> {
  const outcome = await call.journal.outcomeOf(call.identity.tenant, id);
  return outcome && 'result' in outcome ? maskerFor(call).mask(outcome.result) : null;
}
