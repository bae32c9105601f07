import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BxClient } from '@bx/client';
import { PACKAGE_ROOT } from '@bx/config';
import { checked, printTimes, verdict } from '../figures.js';
import type { Rig } from '../rig.js';

const EXAMPLES = join(PACKAGE_ROOT, 'examples');
const ROUNDS = 3;
const RISK_TARGET_MS = 3000;

/** The worked examples at full size, each in a new session with the default limits. */
export async function examples(rig: Rig): Promise<boolean> {
  const bx = await start(rig);
  const risk = readFileSync(join(EXAMPLES, 'value-at-risk/value_at_risk.py'), 'utf8');
  const sensor = readFileSync(join(EXAMPLES, 'sensor-anomalies/detect.py'), 'utf8');
  const fullSize = sensor.replace('kiln_week', 'kiln_history');

  const riskMs: number[] = [];
  const sensorMs: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    riskMs.push(await time(bx, risk, 'Value at risk'));
    sensorMs.push(await time(bx, fullSize, '500 of 5,000,000 readings'));
  }
  const rows = { 'Value at risk, 10,000 paths': riskMs, '5 million readings': sensorMs };
  printTimes(rows, 'rounds', (times) => times.length);
  return verdict('value at risk within 3 s', Math.max(...riskMs) < RISK_TARGET_MS);
}

async function start(rig: Rig): Promise<BxClient> {
  const env = { ERP_URL: await rig.demoErp(), ERP_TOKEN: rig.key, BX_API_KEY: rig.key };
  return (await rig.up('bare', { ...env, BX_CONFIG: join(EXAMPLES, 'bx.yaml') })).bx;
}

async function time(bx: BxClient, code: string, expected: string): Promise<number> {
  const startedAt = performance.now();
  const { id } = await bx.createSession('analyst');
  const { stdout, error } = await bx.execute(id, code);
  const ms = performance.now() - startedAt;
  await bx.endSession(id);
  return checked(ms, error?.message ?? (stdout.includes(expected) ? expected : stdout), expected);
}
