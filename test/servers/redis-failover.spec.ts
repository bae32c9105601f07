import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { CellQueue, RedisLink, Wakeups } from '@bx/runtime';
import { expect, it } from '@jest/globals';
import { eventually } from '../support/eventually.js';
import { RedisNode, SentinelGroup } from '../support/redis-nodes.js';
import { atEnd, scratchDir } from '../support/scratch.js';

async function connect(url: string) {
  const link = await RedisLink.open(url, 'test');
  atEnd(() => link.close());
  return new CellQueue(link, new Wakeups(link));
}

/** A worker, and a function that resolves once it is reached by the queue and by a wake-up. */
async function startWorker(url: string) {
  const taken = new Set<string>();
  const consumer = (await connect(url)).consume('one', ({ sessionId }) => !taken.add(sessionId));
  atEnd(() => consumer.close());
  return async (orchestrator: CellQueue, ownerIds = ['one', null]) => {
    for (const ownerId of ownerIds) {
      const job = { tenant: 'acme', sessionId: randomUUID() };
      await eventually(async () => {
        await orchestrator.send(job, ownerId).catch(() => undefined);
        return taken.has(job.sessionId);
      });
    }
  };
}

/** Stands in for a host name that a managed service moves to the new primary. */
function movableName(first: RedisNode) {
  const name = join(scratchDir(), 'primary');
  const moveTo = ({ socket }: RedisNode) => {
    rmSync(name, { force: true });
    symlinkSync(socket, name);
  };
  moveTo(first);
  return { url: RedisNode.urlOf(name), moveTo };
}

it.concurrent('follows Sentinel, past one that is broken and a primary that lives on', async () => {
  const broken = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  atEnd(() => broken.close());
  await once(broken, 'listening');
  const group = await SentinelGroup.start();
  const url = group.url((broken.address() as AddressInfo).port);
  const [isReachedFrom, orchestrator] = [await startWorker(url), await connect(url)];
  await isReachedFrom(orchestrator);

  await group.failOver();
  await isReachedFrom(await connect(url));
  await isReachedFrom(orchestrator);
});

it.concurrent('leaves a primary that has become a replica', async () => {
  const old = await RedisNode.create();
  const promoted = await RedisNode.create(old);
  const { url, moveTo } = movableName(old);
  const [isReachedFrom, orchestrator] = [await startWorker(url), await connect(url)];
  await isReachedFrom(orchestrator);

  await promoted.call('REPLICAOF', 'NO', 'ONE');
  await old.follow(promoted);
  await expect(connect(url)).rejects.toThrow(/^Redis is unavailable: READONLY/);
  moveTo(promoted);
  await isReachedFrom(await connect(url));
  await isReachedFrom(orchestrator);
  await eventually(async () => (await old.call('PUBSUB', 'CHANNELS')) === '');
});

it.concurrent('leaves a primary that has fallen silent', async () => {
  const old = await RedisNode.create();
  const promoted = await RedisNode.create(old);
  const { url, moveTo } = movableName(old);
  const [isReachedFrom, orchestrator] = [await startWorker(url), await connect(url)];
  await isReachedFrom(orchestrator);

  old.signal('SIGSTOP');
  await promoted.call('REPLICAOF', 'NO', 'ONE');
  moveTo(promoted);
  // BullMQ takes some ten seconds more to give up its blocking connection.
  await isReachedFrom(orchestrator, ['one']);
});
