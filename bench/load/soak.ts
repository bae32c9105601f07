import { setTimeout as sleep } from 'node:timers/promises';
import { median, p99, rounded, verdict } from '../figures.js';
import type { Rig } from '../rig.js';
import { type Census, CENSUS_ENV, takeCensus } from './census.js';
import { keepBusy, type Tally } from './keep-busy.js';
import { startTenants } from './tenants.js';

const TENANTS = 20;
const RUNS_AT_ONCE = 200;
const MINUTES = Number(process.env.BX_SOAK_MINUTES ?? 10);
const WARM_UP_MS = 45_000;
const IDLE_MS = 5000;
/** Idle connections to Postgres are closed after a minute. */
const QUIET_MS = 80_000;
/** Node keeps some of what it has freed, and its sweeps hold a connection or two for a moment. */
const NOISE: Partial<Census> = { 'memory, MB': 0.1, descriptors: 0.01, sockets: 0.02 };

/** Half of the sessions are ended by their callers, and half are left to go idle. */
export async function soak(rig: Rig): Promise<boolean> {
  const roles = await startTenants(rig, {
    count: TENANTS,
    sandbox: { idleMs: IDLE_MS },
    env: CENSUS_ENV,
  });
  const callers = roles.tenants.flatMap(({ run }) =>
    Array.from(
      { length: RUNS_AT_ONCE / TENANTS },
      (_, n) => () => run({ leaveSession: n % 2 > 0 }),
    ),
  );
  async function holdFor(ms: number): Promise<Tally & { census: Census }> {
    const tally = await keepBusy(callers, AbortSignal.timeout(ms));
    await sleep(QUIET_MS);
    return { ...tally, census: await takeCensus(roles, rig.folder) };
  }

  console.log(`${RUNS_AT_ONCE} runs at once across ${TENANTS} tenants, for ${MINUTES} minutes`);
  const warmUp = await holdFor(WARM_UP_MS);
  const { times, errors, census: after } = await holdFor(MINUTES * 60_000);
  const before = warmUp.census;
  console.table({
    runs: times.length,
    'a second': rounded(times.length / (MINUTES * 60)),
    'median ms': rounded(median(times)),
    'p99 ms': rounded(p99(times)),
    errors: warmUp.errors.length + errors.length,
  });
  console.table({ 'after a warm-up': before, 'after the load': after });

  const grown = (Object.keys(after) as (keyof Census)[]).filter(
    (name) => after[name] > before[name] * (1 + (NOISE[name] ?? 0)),
  );
  if (grown.length > 0) console.log(`These have grown: ${grown.join(', ')}.`);
  const isFaultless = verdict('no error', warmUp.errors.length + errors.length === 0);
  return verdict('no growth', grown.length === 0) && isFaultless;
}
