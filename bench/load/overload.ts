import { setTimeout as sleep } from 'node:timers/promises';
import { BxError, messageOf } from '@bx/contract';
import { AGENT, timeCell } from '../cells.js';
import { interleave, median, p99, rounded, verdict } from '../figures.js';
import type { Rig } from '../rig.js';
import { keepBusy } from './keep-busy.js';
import { startTenants, type Tenant } from './tenants.js';

const BACKLOG = 100;
const EXCESS = 10;
const SECONDS = 20;
const TIMES_A_QUIET_CELL = 3;

/** Resolves, if the run was refused, to how long the caller was told to wait. */
type Attempt = (tenant: Tenant) => Promise<number | undefined>;

/** Capacity has two meanings, the runs that end each second and those that may be open. Both are exceeded. */
export async function overload(rig: Rig): Promise<boolean> {
  const { tenants } = await startTenants(rig, { count: 4, sandbox: { maxBacklog: BACKLOG } });
  const quickMs = TIMES_A_QUIET_CELL * (await timeQuietCell(tenants[0] as Tenant));
  const perSecond = await capacityOf(tenants);

  console.log(`${EXCESS} times the ${rounded(perSecond)} runs that end a second, for ${SECONDS} s`);
  const atRate = await judge(quickMs, async (attempt) => {
    const arrivals = Array.from({ length: EXCESS * perSecond * SECONDS }, (_, n) =>
      sleep((1000 * n) / (EXCESS * perSecond)).then(() =>
        attempt(tenants[n % tenants.length] as Tenant),
      ),
    );
    await Promise.all(arrivals);
  });

  console.log(`${EXCESS * BACKLOG} callers who retry, with room for ${BACKLOG}, for ${SECONDS} s`);
  const inCrowd = await judge(quickMs, async (attempt) => {
    const stop = AbortSignal.timeout(SECONDS * 1000);
    const callers = Array.from({ length: EXCESS * BACKLOG }, async (_, n) => {
      await sleep(2 * n);
      while (!stop.aborted) await sleep(await attempt(tenants[n % tenants.length] as Tenant));
    });
    await Promise.all(callers);
  });
  return atRate && inCrowd;
}

async function timeQuietCell({ bx }: Tenant): Promise<number> {
  const { id } = await bx.createSession(AGENT);
  const { cell } = await interleave(
    { rounds: 200, warmUps: 300 },
    { cell: () => timeCell(bx, id, '1 + 1', '2') },
  );
  await bx.endSession(id);
  console.log(`A trivial cell takes ${rounded(median(cell))} ms when all is quiet.`);
  return median(cell);
}

async function capacityOf(tenants: Tenant[]): Promise<number> {
  const callers = tenants.flatMap(({ run }) => [run, run]);
  await keepBusy(callers, AbortSignal.timeout(5000));
  const startedAt = performance.now();
  const { times } = await keepBusy(callers, AbortSignal.timeout(8000));
  return (1000 * times.length) / (performance.now() - startedAt);
}

async function judge(quickMs: number, load: (attempt: Attempt) => Promise<void>): Promise<boolean> {
  const [completed, refused, errors]: [number[], number[], string[]] = [[], [], []];
  await load(async ({ run }) => {
    const startedAt = performance.now();
    try {
      completed.push(await run());
      return undefined;
    } catch (error) {
      const { status, retryAfterMs = 1000 } = (error instanceof BxError && error.details) || {};
      if (status === 429) refused.push(performance.now() - startedAt);
      else errors.push(messageOf(error));
      return Number(retryAfterMs);
    }
  });

  const row = (times: number[]): object => ({
    count: times.length,
    'median ms': rounded(median(times)),
    'p99 ms': rounded(p99(times)),
  });
  console.table({ completed: row(completed), 'refused with 429': row(refused) });
  for (const message of new Set(errors)) console.error(message);
  const isQuick = verdict(
    `a 429 within ${rounded(quickMs)} ms at the median`,
    median(refused) < quickMs,
  );
  return verdict('accepted work completes', errors.length === 0 && completed.length > 0) && isQuick;
}
