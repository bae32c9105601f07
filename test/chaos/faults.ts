import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import { GATEWAY_PAGE, SIGN_IN_PAGE } from '../support/ledger-system.js';
import type { Cluster, Role } from './cluster.js';
import type { ErpReply, Interference } from './relayed-erp.js';

const LONGER_THAN_A_LEASE_MS = 13_000;

/** Strikes, and resolves once what it struck is back. */
type Fault = (cluster: Cluster, host: number) => Promise<void>;

const kill = (role: Role) => async (cluster: Cluster, host: number) => {
  await cluster.kill(role, host);
  await cluster.launch(role, host);
};

export const FAULTS: Record<string, Fault> = {
  'orchestrator killed': kill('orchestrator'),
  'worker killed': kill('worker'),
  'proxy killed': kill('proxy'),
  async 'worker frozen'(cluster, host) {
    cluster.signal('worker', host, 'SIGSTOP');
    await sleep(LONGER_THAN_A_LEASE_MS);
    cluster.signal('worker', host, 'SIGCONT');
  },
  'Redis flushed': ({ servers }) => servers.flushRedis(),
  'Postgres restarted': ({ servers }) => servers.restartPostgres(),
};

/** These need replicas. */
export const FAILOVERS: Record<string, Fault> = {
  'Redis failed over': ({ servers }) => servers.failOverRedis(),
  'Postgres failed over': ({ servers }) => servers.failOverPostgres(),
};

/** What something between bx and the ERP says, whether or not the ERP has acted. */
const ODD_REPLIES: ErpReply[] = [
  { status: 408, body: '' },
  { status: 499, body: '' },
  { status: 403, body: GATEWAY_PAGE, type: 'text/html' },
  { status: 200, body: SIGN_IN_PAGE, type: 'text/html' },
  { status: 200, body: '{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"Lost"}}' },
];

/** Loses some writes on the way to the ERP and the replies to others, or answers in its place. */
export class LossyNetwork {
  readonly counts = { writes: 0, requestsLost: 0, repliesLost: 0, oddReplies: 0 };

  constructor(private readonly random: Random) {}

  readonly interfere: Interference = async ({ method }, forward) => {
    if (method === 'GET') return forward();
    this.counts.writes++;
    if (this.random.chance(0.04)) return void this.counts.requestsLost++;
    if (this.random.chance(0.06)) {
      this.counts.oddReplies++;
      const [odd, isApplied] = [this.random.pick(ODD_REPLIES), this.random.chance(0.5)];
      if (isApplied) await forward();
      return odd;
    }
    const [isLost, delayMs] = [this.random.chance(0.1), this.random.integer(0, 300)];
    const reply = await forward();
    // A slow reply widens the moment in which a crash leaves the outcome unknown.
    await sleep(delayMs);
    return isLost ? void this.counts.repliesLost++ : reply;
  };
}
