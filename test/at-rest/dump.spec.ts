import { join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { Redis } from 'ioredis';
import { atEnd } from '../support/scratch.js';
import { Stack } from '../support/stack.js';
import { leaksIn, markedSystems, runWorkload, SECRET_KEY } from './workload.js';

let stack: Stack;
let made: Awaited<ReturnType<typeof runWorkload>>;
const toRedis: string[] = [];

beforeAll(async () => {
  const systems = await markedSystems();
  stack = await Stack.start(systems.config, { env: { BX_SECRET_KEY: SECRET_KEY } });
  const redis = new Redis(join(stack.dataDir, 'run/redis.sock'));
  const monitor = await redis.monitor();
  monitor.on('monitor', (_time, command) => toRedis.push(command.join(' ')));
  atEnd(() => [monitor, redis].forEach((client) => client.disconnect()));
  made = await runWorkload(stack, systems);
});

it('shows no business value in a dump, and no hash that would confirm one', async () => {
  const attributes = { customer: 'zqmarked-key' };
  await stack.http('bo', 'POST /v1/keys', { subject: 'cy', roles: ['clerk'], attributes });
  const opened = await stack.everythingStored();
  const kinds =
    'note file artifact payment comment goal plan task answer argument reason attribute key';
  for (const kind of kinds.split(' ')) expect(opened).toContain(`zqmarked-${kind}`);
  expect(leaksIn(await stack.dump())).toEqual([]);
});

it('sends Redis none either', () => {
  expect(toRedis.join()).toContain(made.ids.sessionId);
  expect(leaksIn(toRedis.join('\n'))).toEqual([]);
});

it("refuses a value that was moved to another row, and serves the tenant's others", async () => {
  const { keyedId, waitingId } = made.ids;
  await stack.sql(
    'UPDATE cells SET sealed_code = (SELECT sealed_code FROM cells WHERE id = $2) WHERE id = $1',
    [keyedId, waitingId],
  );
  const moved = await stack.http('ana', `GET /v1/cells/${keyedId}`);
  expect(moved.json.code).toBe('data_damaged');
  expect((await stack.as('ana').getCell(waitingId.toUpperCase())).code).toContain('update_order');
});
