// The steps that a rehearsal and a dry run share: check and preview as in earnest, and then predict.

import { lastSeen } from '../writes/current/baseline.js';
import type { Batch } from '../writes/batch.js';
import { preview, type Previewed } from '../writes/preview.js';
import { refusalOf } from '../writes/refusals.js';
import { History, type Marks, marksOf, type Verdict } from '../writes/repeats.js';
import type { Unjournalled } from '../writes/unjournalled.js';
import { mixedKey, placeKey, type Write } from '../writes/write.js';
import type { Predictions } from './predictions.js';

/** No baseline has what the code has seen under predictions, which is as good as the preview's read. */
export function previewUnder({ seen }: Predictions, batch: Batch): Promise<Previewed> {
  return preview(batch, async (write, current) => {
    const {
      call,
      recordKey,
      shownFacts: { record },
    } = write;
    const { baseline, follows } = await lastSeen(write, current);
    const keys = [
      recordKey,
      record?.list && placeKey(call, record.list),
      record?.alikeIn && mixedKey(call, record.operation),
    ];
    return keys.some((key) => key && seen.has(key)) ? { follows } : { baseline, follows };
  });
}

/** Throws if the batch would be refused. */
export async function judgeRepeats(
  batch: Previewed,
  unjournalled?: Unjournalled,
): Promise<{ history: History; verdicts: Verdict[]; marks: Map<Write, Marks> }> {
  const { call, writes } = batch;
  const marks = new Map(writes.map((write) => [write as Write, marksOf(write)]));
  const history = await History.of(call.cell.sql, call, marks, unjournalled);
  const verdicts = history.judge(writes, (all) => !refusalOf(batch, all));
  const refusal = refusalOf(batch, verdicts);
  if (refusal) throw await refusal();
  return { history, verdicts, marks };
}
