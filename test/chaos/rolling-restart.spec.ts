import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import { eventually } from '../support/eventually.js';
import { keysFor } from '../support/stack.js';
import { Cluster } from './cluster.js';
import { relayedErp } from './relayed-erp.js';
import { startStatelessModel } from './stateless-model.js';
import { Traffic } from './traffic.js';
import { type PlannedRun, planRuns } from './workload.js';

const HOSTS = 3;
const OPEN_RUNS = 6;

/** Runs that nothing but the restart can make fail. */
const plan = planRuns(2000, new Random(1)).map(({ name, writes }): PlannedRun => {
  return { name, subject: 'trusted', writes: writes.map((one) => ({ ...one, slip: undefined })) };
});

/** In the order of a pod: the worker drains before its proxy stops, and starts after it. */
async function restart(cluster: Cluster, host: number) {
  for (const role of ['orchestrator', 'worker', 'proxy'] as const)
    await cluster.kill(role, host, 'SIGTERM');
  for (const role of ['proxy', 'worker', 'orchestrator'] as const) await cluster.launch(role, host);
}

(process.env.BX_ROLLING_RESTART ? it : it.skip)(
  'fails no run while three hosts restart in turn (too long for CI: npm run rolling-restart)',
  async () => {
    const erp = await relayedErp((_request, forward) => forward());
    const acme = {
      keys: keysFor({ trusted: ['trusted'], auditor: ['auditor'] }),
      connectors: erp.connectors,
      roles: { trusted: { read: ['*'], writeUnattended: ['*.add_note'] } },
      agents: { clerk: {} },
    };
    const models = { default: await startStatelessModel(plan) };
    const cluster = await Cluster.start({ models, tenants: { acme } }, HOSTS);
    const [traffic, db, workers] = [new Traffic(cluster), await cluster.connect(), new Set()];

    async function keepBusyDuring(work: Promise<unknown>) {
      for (let isOver = false; !isOver;) {
        while (traffic.open.length < OPEN_RUNS) await traffic.start(plan[traffic.runs.size]!);
        await traffic.refresh();
        const { rows } = await db.query(
          'SELECT worker_id FROM sessions WHERE worker_id IS NOT NULL',
        );
        for (const row of rows) workers.add(row.worker_id);
        isOver = await Promise.race([work.then(() => true), sleep(200, false)]);
      }
    }
    await keepBusyDuring(eventually(() => workers.size === HOSTS));
    for (let host = 0; host < HOSTS; host++) await keepBusyDuring(restart(cluster, host));
    await keepBusyDuring(eventually(() => workers.size === 2 * HOSTS));
    await eventually(() => traffic.refresh().then(() => traffic.open.length === 0));

    const runs = [...traffic.runs.values()];
    process.stderr.write(`${runs.length} runs were served by ${workers.size} workers.\n`);
    const work = runs.flatMap((run) => [run, ...run.cells]);
    expect(work.filter(({ status }) => status !== 'succeeded')).toEqual([]);
    const planned = plan.slice(0, runs.length).flatMap(({ writes }) => writes);
    expect((await erp.ledger()).map((entry) => entry.arguments.text).toSorted()).toEqual(
      planned.map(({ text }) => text).toSorted(),
    );
    expect(cluster.casualties).toEqual([]);
  },
  300_000,
);
