import type { Config } from '@bx/config';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startRedis } from '../../../../apps/cli/src/local/redis.js';
import { eventually } from '../../../../test/support/eventually.js';
import { scratchDir } from '../../../../test/support/scratch.js';
import { LiveConfig } from '../live-config.js';
import { createLogger } from '../logging/logger.js';
import { RedisLink } from '../queue/redis-link.js';
import { Wakeups } from '../queue/wakeups.js';
import { Jobs } from './jobs.js';
import { type JobName, JOBS } from './registry.js';

const WATCHED = 'send-webhooks';
const NEVER_ENDS = 'forward-audit';

const sockets = scratchDir();
const hang = Promise.withResolvers<void>();
const seen = { rounds: 0, ticks: 0 };
let server: Awaited<ReturnType<typeof startRedis>>;
let replicas: Awaited<ReturnType<typeof newReplica>>[];

async function newReplica() {
  const redis = await RedisLink.open(server.url, 'test');
  const wakeups = new Wakeups(redis);
  const config = new LiveConfig({ tenants: new Map([['acme', {}]]) } as unknown as Config);
  return { redis, wakeups, jobs: new Jobs(redis, wakeups, config, createLogger('silent')) };
}

async function awaitMore(what: keyof typeof seen, count: number) {
  const goal = seen[what] + count;
  await eventually(() => seen[what] >= goal);
}

/** A round that a replica does unasked would come on top of those that the scheduler gives out. */
const expectOneRoundForEachTick = () =>
  eventually(async () => {
    const unasked = seen.rounds - seen.ticks;
    await awaitMore('ticks', 3);
    return seen.rounds - seen.ticks === unasked;
  });

beforeAll(async () => {
  server = await startRedis(sockets);
  replicas = [await newReplica(), await newReplica()];
  replicas[0]!.wakeups.on(`job-${WATCHED}`, () => seen.ticks++);
  for (const { jobs } of replicas) {
    for (const name of Object.keys(JOBS) as JobName[]) {
      jobs.handle(name, async () => {
        if (name === WATCHED) seen.rounds++;
        if (name === NEVER_ENDS) await hang.promise;
      });
    }
    jobs.start();
  }
});

afterAll(async () => {
  hang.resolve();
  for (const { jobs, redis } of replicas) await jobs.close().then(() => redis.close());
  await server.close();
});

it('refuses to start with a job that has no handler, or two', async () => {
  const { jobs, redis } = await newReplica();
  await redis.close();
  jobs.handle('resend-cells', async () => {});
  expect(() => jobs.handle('resend-cells', async () => {})).toThrow('two handlers');
  expect(() => jobs.start()).toThrow(`${Object.keys(JOBS)[1]} has no handler`);
});

it('gives each tick to one replica, while another job hangs', expectOneRoundForEachTick);

it('keeps no record of past ticks', async () => {
  expect(await replicas[0]!.redis.commands.keys('*:jobs:completed')).toEqual([]);
  expect(await replicas[0]!.redis.commands.zcard('bx-test:jobs:repeat')).toBeGreaterThan(0);
});

it('sets up the schedulers again in a Redis that was emptied', async () => {
  await replicas[0]!.redis.commands.flushall();
  await awaitMore('ticks', 2);
});

it('goes on while Redis is down, and goes back to the schedulers afterwards', async () => {
  await server.close();
  await awaitMore('rounds', 3);
  server = await startRedis(sockets);
  await expectOneRoundForEachTick();
});

it('goes on when a replica is cut off', async () => {
  await replicas[1]!.redis.close();
  await awaitMore('ticks', 2);
});
