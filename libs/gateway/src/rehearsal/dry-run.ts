// A dry run is a cell that only ever rehearses: its writes are predicted, and its reads see them.

import { BxError, type Json } from '@bx/contract';
import { type CallOutcome, calls } from '@bx/journal';
import { CallRecord, saveTokens } from '../call-record.js';
import type { Call } from '../call.js';
import type { CellScope } from '../cell-scope.js';
import type { Batch } from '../writes/batch.js';
import { entriesOf } from '../writes/entries.js';
import { type PreviewedWrite, REVIEW_FAMILY } from '../writes/preview.js';
import { recordedResult } from '../writes/write-outcome.js';
import { judgeRepeats, previewUnder } from './predict-writes.js';
import type { Prediction } from './prediction.js';
import { Predictions } from './predictions.js';

const loaded = new WeakMap<CellScope, Promise<Predictions>>();

/** Puts the cell under what its earlier attempts, and the earlier cells of its run, have predicted. */
export async function beginDryRun(call: Call): Promise<Predictions> {
  const loading = loaded.get(call.cell) ?? loadPredictions(call);
  loaded.set(call.cell, loading);
  return (call.cell.predictions = await loading);
}

/** Audits and journals a batch with its predicted results, all at once. */
export async function dryRunWrites(batch: Batch): Promise<CallOutcome> {
  const { call, hasParts } = batch;
  const { cell, journal, identity } = call;
  if (call.unfinished)
    throw new BxError('cancelled', 'An upgrade cut this dry run short. Run it again.');
  const predictions = await beginDryRun(call);
  const previewed = await previewUnder(predictions, batch);

  return cell.exclusively(async () => {
    const { verdicts, marks } = await judgeRepeats(previewed);
    const ends: { call: Call; state: calls.CallState; result: Json }[] = [];
    for (const write of previewed.writes) {
      const verdict = verdicts[write.place];
      const isRepair = verdict?.kind === 'repair';
      const result = isRepair
        ? await recordedResult(call, verdict.of.id)
        : predict(write, predictions);
      ends.push({
        call: write.call,
        state: isRepair ? 'repeated' : 'dry_run',
        result: result ?? null,
      });
    }
    const results = ends.map(({ result }) => result);
    await saveTokens(call, ...ends.map((end) => end.call));
    await Promise.all(
      ends.map((end) => new CallRecord(end.call).succeeded(end.result, [], end.state)),
    );
    if (hasParts) {
      await new CallRecord(call).succeeded({ writes: ends.length }, []);
      ends.unshift({ call, state: 'done', result: results });
    }

    const entries = entriesOf(previewed, verdicts, marks).map((entry, place) => {
      const { state, result } = ends[place] as (typeof ends)[number];
      return {
        ...entry,
        state,
        sealedOutcome: journal.sealOutcome(identity.tenant, entry.id, { result }),
      };
    });
    const isEntered = await cell.transaction((sql) => calls.insert(sql, cell.binding, entries));
    if (!isEntered) throw cell.interrupt('retry');
    return { result: ends[0]?.result ?? null };
  });
}

function predict(write: PreviewedWrite, predictions: Predictions): Json {
  const { call, request } = write;
  const { result, prediction } = predictions.apply(write);
  const { arguments: args = {}, before = null, after = null } = request;
  request.placeholders = [
    ...predictions.placeholdersIn([args, before, after]),
    ...prediction.placeholders,
  ];
  request.prediction = call.tokens.issue(prediction as unknown as Json, REVIEW_FAMILY);
  return result;
}

async function loadPredictions({ cell, journal, identity }: Call): Promise<Predictions> {
  const { tenant, cellId, runId, rootSessionId } = identity;
  const tokens = (await calls.listDryWrites(cell.sql, rootSessionId))
    .filter((row) => row.cellId === cellId || (runId && row.runId === runId))
    .flatMap((row) => journal.requestOf(tenant, row).prediction ?? []);
  const entries = await journal.vault.find(tenant, tokens);
  const stored = new Map(
    entries.map(({ token, value }) => [token, value as unknown as Prediction]),
  );
  const predictions = new Predictions();
  for (const prediction of tokens.flatMap((token) => stored.get(token) ?? []))
    predictions.add(prediction);
  return predictions;
}
