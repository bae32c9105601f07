import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { readEnvironment } from '@bx/config';
import { BxError, type Receipt, receiptSchema } from '@bx/contract';
import { driverOptions, startDriver } from '@bx/sandbox';
import { Lifetime } from '../operator/lifetime.js';
import { type CellVerdict, replayReceipt } from '../replay/replay-receipt.js';
import { print, printJson, styled } from '../terminal.js';
import type { Output } from './connection.js';
import { describeSignature, showVerdicts } from './replay-view.js';
import { readSigned } from './signed-file.js';

export interface ReplayOptions extends Output {
  key?: string;
  driver: string;
}

export async function replay(file: string, { key, driver, json }: ReplayOptions): Promise<void> {
  const signed = await readSigned(file, 'receipt', receiptSchema, key);
  if (!signed.valid) {
    process.exitCode = 1;
    if (json) return printJson({ ok: false, signature: signed, cells: [] });
    return print(styled('red', `Bad signature. ${signed.reason} Nothing was run.`));
  }

  const { document: receipt, ...signature } = signed;
  if (!json) print(describeSignature(signature));
  const cells = await runLocally(receipt, driver);
  const ok = cells.every(({ result }) => result !== 'different');
  if (!ok) process.exitCode = 1;
  if (json) printJson({ ok, runId: receipt.run.id, signature, cells });
  else showVerdicts(receipt, cells);
}

async function runLocally(receipt: Receipt, driverName: string): Promise<CellVerdict[]> {
  let verdicts: CellVerdict[] | undefined;
  await Lifetime.run(async (lifetime) => {
    const stop = new AbortController();
    void lifetime.interrupted.then(() => stop.abort());
    // Not $TMPDIR, which may be too long for a socket's path.
    const socketDir = mkdtempSync('/tmp/bx-replay-');
    await lifetime.add(
      Promise.resolve({ close: () => rm(socketDir, { recursive: true, force: true }) }),
    );
    const options = driverOptions(readEnvironment(process.env), socketDir);
    const driver = await lifetime.add(startDriver(driverName, options));
    verdicts = await replayReceipt(receipt, driver, stop.signal);
  });
  if (!verdicts) throw new BxError('cancelled', 'The replay was interrupted.');
  return verdicts;
}
