import { setTimeout as sleep } from 'node:timers/promises';
import type { BxClient } from '@bx/client';
import { checked, median, printTimes, verdict } from './figures.js';
import type { LineProcess } from './line-process.js';
import type { Rig } from './rig.js';

const CODE =
  'import pandas as pd\nint(pd.DataFrame({"k": [1, 1, 2], "v": [20, 22, 5]}).groupby("k").v.sum().max())';
const EXPECTED = '42';
const ROUNDS = 20;
const TARGET_RATIO = 10;
const BURST = 5;
const SETTLE_MS = 300;

type Samples = Record<'jupyter' | 'bx' | 'bxBurst', number[]>;

export async function firstResult(rig: Rig): Promise<boolean> {
  const jupyter = rig.python('jupyter_session.py');
  const bx = rig.client(await rig.bx(['up', '--port', '0', '--data-dir', rig.folder]).nextLine());
  console.log(`New session to first pandas result: ${ROUNDS} interleaved rounds`);
  console.log(await (await fetch(`${bx.url}/readyz`)).text());

  const samples = await measure(bx, jupyter);
  const ratioOf = (times: number[]): number => median(samples.jupyter) / median(times);
  const rows = {
    'Jupyter kernel': samples.jupyter,
    'bx, a spare fork ready': samples.bx,
    'bx, sessions back to back': samples.bxBurst,
  };
  printTimes(rows, 'times as fast', ratioOf);
  return verdict(`over ${TARGET_RATIO} times as fast`, ratioOf(samples.bx) > TARGET_RATIO);
}

/** Interleaves the two, so that both see the same machine. The first round only warms caches. */
async function measure(bx: BxClient, jupyter: LineProcess): Promise<Samples> {
  const samples: Samples = { jupyter: [], bx: [], bxBurst: [] };
  for (let round = 0; round <= ROUNDS; round++) {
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
  return checked(ms, cell.valueText ?? cell.error?.message, EXPECTED);
}

async function timeJupyter(jupyter: LineProcess): Promise<number> {
  jupyter.send(JSON.stringify(CODE));
  const { ms, result } = JSON.parse(await jupyter.nextLine()) as { ms: number; result: string };
  return checked(ms, result, EXPECTED);
}
