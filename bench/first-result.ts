import { setTimeout as sleep } from 'node:timers/promises';
import type { BxClient } from '@bx/client';
import type { LineProcess } from './line-process.js';

const CODE =
  'import pandas as pd\nint(pd.DataFrame({"k": [1, 1, 2], "v": [20, 22, 5]}).groupby("k").v.sum().max())';
const EXPECTED = '42';
const BURST = 5;
const SETTLE_MS = 300;

export type Samples = Record<'jupyter' | 'bx' | 'bxBurst', number[]>;

/** Interleaves the two, so that both see the same machine. The first round only warms caches. */
export async function measureFirstResult(
  bx: BxClient,
  jupyter: LineProcess,
  rounds: number,
): Promise<Samples> {
  const samples: Samples = { jupyter: [], bx: [], bxBurst: [] };
  for (let round = 0; round <= rounds; round++) {
    const jupyterMs = await timeJupyter(jupyter);
    await sleep(SETTLE_MS);
    const times: number[] = [];
    for (let session = 0; session <= BURST; session++) times.push(await timeBx(bx));
    await sleep(SETTLE_MS);
    if (round === 0) continue;

    samples.jupyter.push(jupyterMs);
    samples.bx.push(...times.slice(0, 1));
    samples.bxBurst.push(...times.slice(1));
  }
  return samples;
}

async function timeBx(bx: BxClient): Promise<number> {
  const startedAt = performance.now();
  const { id } = await bx.createSession('analyst');
  const cell = await bx.execute(id, CODE);
  const ms = performance.now() - startedAt;
  await bx.endSession(id);
  return checked(ms, cell.valueText ?? cell.error?.message);
}

async function timeJupyter(jupyter: LineProcess): Promise<number> {
  jupyter.send(JSON.stringify(CODE));
  const { ms, result } = JSON.parse(await jupyter.nextLine()) as { ms: number; result: string };
  return checked(ms, result);
}

function checked(ms: number, result: string | undefined): number {
  if (result !== EXPECTED) throw new Error(`Expected ${EXPECTED}, got: ${result}`);
  return ms;
}
