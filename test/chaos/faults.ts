import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import type { Cluster, Role } from './cluster.js';
import type { Interference } from './relayed-erp.js';

const LONGER_THAN_A_LEASE_MS = 13_000;

const kill = (role: Role) => async (cluster: Cluster, host: number) => {
  await cluster.kill(role, host);
  await cluster.launch(role, host);
};

/** Each strikes, and resolves once what it struck is back. */
export const FAULTS: Record<string, (cluster: Cluster, host: number) => Promise<void>> = {
  'orchestrator killed': kill('orchestrator'),
  'worker killed': kill('worker'),
  'proxy killed': kill('proxy'),
  async 'worker frozen'(cluster, host) {
    cluster.signal('worker', host, 'SIGSTOP');
    await sleep(LONGER_THAN_A_LEASE_MS);
    cluster.signal('worker', host, 'SIGCONT');
  },
  'Redis flushed': (cluster) => cluster.flushRedis(),
  'Postgres restarted': (cluster) => cluster.restartPostgres(),
};

/** Loses some writes on the way to the ERP, and the replies to others. */
export class LossyNetwork {
  readonly counts = { writes: 0, requestsLost: 0, repliesLost: 0 };

  constructor(private readonly random: Random) {}

  readonly interfere: Interference = async ({ method }, forward) => {
    if (method === 'GET') return forward();
    this.counts.writes++;
    if (this.random.chance(0.04)) return void this.counts.requestsLost++;
    const [isLost, delayMs] = [this.random.chance(0.1), this.random.integer(0, 300)];
    const reply = await forward();
    // A slow reply widens the moment in which a crash leaves the outcome unknown.
    await sleep(delayMs);
    return isLost ? void this.counts.repliesLost++ : reply;
  };
}
