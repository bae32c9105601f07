import { setTimeout as sleep } from 'node:timers/promises';
import { BxError, messageOf } from '@bx/errors';
import { median, p99, rounded, verdict } from '../figures.js';
import type { Rig } from '../rig.js';
import { startTenants, type Tenant } from './tenants.js';

const CAPACITY = 100;
const EXCESS = 10;
const SECONDS = 20;
const QUICK_MS = 250;

/** Ten times as many callers as there is room for, who come back when `Retry-After` says. */
export async function overload(rig: Rig): Promise<boolean> {
  const { tenants } = await startTenants(rig, { count: 4, sandbox: { maxBacklog: CAPACITY } });
  for (const { run } of tenants) await run();
  console.log(`${EXCESS * CAPACITY} callers, with room for ${CAPACITY} runs, for ${SECONDS} s`);

  const [completed, refused, errors]: [number[], number[], string[]] = [[], [], []];
  const stop = AbortSignal.timeout(SECONDS * 1000);
  async function call({ run }: Tenant): Promise<void> {
    await sleep(Math.random() * 2000);
    while (!stop.aborted) {
      const startedAt = performance.now();
      try {
        completed.push(await run());
      } catch (error) {
        const { status, retryAfterMs = 1000 } = (error instanceof BxError && error.details) || {};
        if (status === 429) refused.push(performance.now() - startedAt);
        else errors.push(messageOf(error));
        await sleep(Number(retryAfterMs));
      }
    }
  }
  const callersEach = (EXCESS * CAPACITY) / tenants.length;
  await Promise.all(tenants.flatMap((one) => Array.from({ length: callersEach }, () => call(one))));

  const row = (times: number[]): object => ({
    count: times.length,
    'median ms': rounded(median(times)),
    'p99 ms': rounded(p99(times)),
  });
  console.table({ completed: row(completed), 'refused with 429': row(refused) });
  for (const message of new Set(errors)) console.error(message);
  const isQuick = verdict(`a 429 within ${QUICK_MS} ms at the median`, median(refused) < QUICK_MS);
  return verdict('accepted work completes', errors.length === 0 && completed.length > 0) && isQuick;
}
