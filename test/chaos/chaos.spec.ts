import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { z } from 'zod';
import { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';
import { ledgerSystem } from '../support/ledger-system.js';
import { keysFor } from '../support/stack.js';
import { Approver } from './approver.js';
import { Cluster } from './cluster.js';
import { FAILOVERS, FAULTS, LossyNetwork } from './faults.js';
import { judge } from './judge.js';
import { relayedErp } from './relayed-erp.js';
import { startStatelessModel } from './stateless-model.js';
import { Traffic } from './traffic.js';
import { planRuns } from './workload.js';

/** `npm run chaos` sets these. The seed fixes the work and the order of faults, not their timing. */
const { CHAOS_RUNS: count, CHAOS_SEED: seed } = z
  .object({
    CHAOS_RUNS: z.coerce.number().int().min(8).max(10_000).default(36),
    CHAOS_SEED: z.coerce.number().int().min(1).max(1_000_000).default(1),
  })
  .parse(process.env);

/** Replicas take too long for `npm test`, which fails over in test/servers. */
const withReplicas = !!process.env.CHAOS_RUNS;
const faults = { ...FAULTS, ...(withReplicas && FAILOVERS) };

const HOSTS = 2;
const MAX_WAVE = 25;
const MAX_OPEN = 30;
/** With no run ending for this long, the rest are judged as they stand. */
const STALL_MS = 75_000;
const TIME_LIMIT_MS = 240_000 + count * 2000;

const say = (line: string) => process.env.CHAOS_RUNS && process.stderr.write(`${line}\n`);

function tenant(connectors: object) {
  return {
    keys: keysFor({
      trusted: ['trusted'],
      supervised: ['supervised'],
      approver: ['approver'],
      auditor: ['auditor'],
    }),
    connectors,
    roles: {
      trusted: { read: ['*'], writeUnattended: ['*.add_note'] },
      supervised: { read: ['*'], write: ['*.add_note', 'books.update_order'] },
    },
    // About as long as the approver takes, so some cells go on in place and others by replay.
    approvals: { holdMs: 500 },
    agents: { clerk: { limits: { maxRepairs: 8 } } },
  };
}

function tally(names: string[]) {
  const groups = Map.groupBy(names, (name) => name);
  return [...groups].map(([name, group]) => `${group.length} × ${name}`).join(', ') || 'none';
}

it(
  `doubles, loses and smuggles no write in ${count} runs while everything fails (seed ${seed})`,
  async () => {
    const random = new Random(seed);
    const plan = planRuns(count, random);
    const network = new LossyNetwork(new Random(random.integer(1, 1e9)));
    const erp = await relayedErp(network.interfere);
    const books = await ledgerSystem();
    const models = { default: await startStatelessModel(plan) };
    const cluster = await Cluster.start(
      { models, tenants: { acme: tenant({ ...erp.connectors, books: books.connector }) } },
      HOSTS,
      { withReplicas },
    );
    const traffic = new Traffic(cluster);
    const writes = plan.flatMap((run) => run.writes);
    const approver = new Approver(cluster, plan, erp.ledger, books);

    /** Answers questions until the condition holds. False if the runs stall first. */
    async function attendUntil(isDone: () => boolean) {
      let [open, movedAt] = [traffic.open.length, Date.now()];
      while (!isDone() && Date.now() - movedAt < STALL_MS) {
        await Promise.all([approver.answerPending(), traffic.refresh(), sleep(500)]);
        if (traffic.open.length !== open) [open, movedAt] = [traffic.open.length, Date.now()];
      }
      return isDone();
    }

    // Each wave of runs meets one fault. Faults are dealt like cards, so that every kind occurs.
    const kinds = Object.keys(faults);
    const waveSize = Math.min(MAX_WAVE, Math.floor(count / kinds.length));
    const struck: string[] = [];
    let deck: string[] = [];
    for (let next = 0; next < count; next += waveSize) {
      if (deck.length === 0) deck = random.shuffled(kinds);
      const [fault, host] = [deck.pop()!, random.integer(0, HOSTS - 1)];
      const wave = plan.slice(next, next + waveSize);
      const strikeAt = network.counts.writes + random.integer(1, wave.length);

      await Promise.all(wave.map((run) => traffic.start(run)));
      let isOver = false;
      const strike = async () => {
        const latest = Date.now() + 5000;
        while (network.counts.writes < strikeAt && Date.now() < latest) await sleep(5);
        say(`${traffic.runs.size} runs started, ${traffic.open.length} open: ${fault}`);
        struck.push(fault);
        if (fault === 'Postgres failed over') traffic.noteFailover();
        await faults[fault]!(cluster, host).finally(() => (isOver = true));
      };
      const hasRoom = () => isOver && traffic.open.length <= MAX_OPEN;
      const [isMoving] = await Promise.all([attendUntil(hasRoom), strike()]);
      if (!isMoving) break;
    }
    await attendUntil(() => traffic.open.length === 0);

    // What the API once said must still hold after the faults that followed.
    await traffic.refresh({ all: true });
    const ledger = await erp.ledger();
    const chain = (await cluster.request('auditor', 'GET /v1/audit/verify')).json;
    const runs = [...traffic.runs.values()];
    const failures = runs.flatMap(({ cells }) => cells.flatMap(({ error }) => error?.code ?? []));
    say(`Faults: ${tally(struck)}. Network: ${JSON.stringify(network.counts)}`);
    say(`Runs: ${tally(runs.map(({ status }) => status))}. Failed cells: ${tally(failures)}`);
    say(`Undos: ${tally([...traffic.undos.values()].map(({ status }) => status))}`);
    say(`Planned: ${tally(writes.map(({ verdict }) => verdict))}. In the ledger: ${ledger.length}`);
    say(`In doubt: ${tally([...approver.doubts.values()])}. Chain: ${JSON.stringify(chain)}`);

    const findings = {
      ...judge(plan, traffic, ledger, books, approver),
      exits: cluster.casualties,
    };
    expect(Object.entries(findings).filter(([, found]) => found.length > 0)).toEqual([]);
    expect(chain).toMatchObject({ ok: true });
    expect(new Set(struck)).toEqual(new Set(kinds));
  },
  TIME_LIMIT_MS,
);
