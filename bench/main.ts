import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { measureFirstResult, type Samples } from './first-result.js';
import { LineProcess } from './line-process.js';

const ROUNDS = 20;
const TARGET_RATIO = 10;

const LABELS: Record<keyof Samples, string> = {
  jupyter: 'Jupyter kernel',
  bx: 'bx, a spare fork ready',
  bxBurst: 'bx, sessions back to back',
};

const dataDir = mkdtempSync(join(tmpdir(), 'bx-bench-'));
const key = randomUUID();
const inRoot = (path: string): string => join(PACKAGE_ROOT, path);
const upArguments = [
  'up',
  '--config',
  inRoot('bench/bx.yaml'),
  '--port',
  '0',
  '--data-dir',
  dataDir,
];
const server = new LineProcess(
  process.execPath,
  [inRoot('dist/apps/cli/src/main.js'), ...upArguments],
  { BENCH_KEY: key },
);
const jupyter = new LineProcess(process.env.BX_BENCH_PYTHON ?? 'python3', [
  inRoot('bench/jupyter_session.py'),
]);

try {
  const url = /http\S+/.exec(await server.nextLine())?.[0] ?? '';
  console.log(`New session to first pandas result: ${ROUNDS} interleaved rounds`);
  console.log(
    `${cpus().length} × ${cpus()[0]?.model}; ${await (await fetch(`${url}/readyz`)).text()}`,
  );
  report(await measureFirstResult(new BxClient(url, key), jupyter, ROUNDS));
} finally {
  await Promise.all([server.stop(), jupyter.stop()]);
  rmSync(dataDir, { recursive: true, force: true });
}

function report(samples: Samples): void {
  const ratioOf = (times: number[]): number => median(samples.jupyter) / median(times);
  const rows = Object.entries(samples).map(([name, times]) => [
    LABELS[name as keyof Samples],
    {
      'median ms': Number(median(times).toFixed(1)),
      'slowest ms': Number(Math.max(...times).toFixed(1)),
      'times as fast': Number(ratioOf(times).toFixed(1)),
    },
  ]);
  console.table(Object.fromEntries(rows));

  const met = ratioOf(samples.bx) > TARGET_RATIO;
  console.log(`The target, over ${TARGET_RATIO} times as fast, is ${met ? 'met' : 'missed'}.`);
  if (!met) process.exitCode = 1;
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (position: number): number => sorted[position] ?? NaN;
  return (at(Math.floor((sorted.length - 1) / 2)) + at(Math.floor(sorted.length / 2))) / 2;
}
