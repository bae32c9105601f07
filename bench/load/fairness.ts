import { setTimeout as sleep } from 'node:timers/promises';
import { compare, verdict } from '../figures.js';
import type { Rig } from '../rig.js';
import { keepBusy } from './keep-busy.js';
import { startTenants, type Tenant } from './tenants.js';

const FLOOD = 200;
const TARGET_RATIO = 3;
const WARM_UP_MS = 8000;
const MEASURE_MS = 20_000;
const PAUSE_MS = 200;

/** One tenant's runs, one at a time, alone and while another keeps 200 under way. No quota is set. */
export async function fairness(rig: Rig): Promise<boolean> {
  const [calm, flooder] = (await startTenants(rig, { count: 2 })).tenants as [Tenant, Tenant];
  const calmCaller = [() => sleep(PAUSE_MS).then(() => calm.run())];
  console.log(`One tenant's three-cell run, while another has ${FLOOD} under way`);

  const stop = new AbortController();
  const flood = keepBusy(Array<Tenant['run']>(FLOOD).fill(flooder.run), stop.signal);
  await keepBusy(calmCaller, AbortSignal.timeout(WARM_UP_MS));
  const during = await keepBusy(calmCaller, AbortSignal.timeout(MEASURE_MS));
  stop.abort();
  const flooded = await flood;
  await sleep(3000);
  // Measured last, when the processes are at their warmest.
  const quiet = await keepBusy(calmCaller, AbortSignal.timeout(MEASURE_MS / 2));

  const ratios = compare({ quiet: quiet.times, during: during.times });
  console.log(`The flood completed ${flooded.times.length} runs.`);
  const isFaultless = [quiet, during, flooded].every(({ errors }) => errors.length === 0);
  return verdict(`within ${TARGET_RATIO} times`, ratios.during <= TARGET_RATIO && isFaultless);
}
