import { setTimeout as sleep } from 'node:timers/promises';
import { Database } from '@bx/runtime';
import { afterEach, expect, it, jest } from '@jest/globals';
import { Redis } from 'ioredis';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import type { PrivateServer } from '../../apps/cli/src/local/private-server.js';
import { startRedis } from '../../apps/cli/src/local/redis.js';
import { migrate } from '../../apps/cli/src/operator/schema.js';
import { eventually } from '../support/eventually.js';
import { atEnd, scratchDir } from '../support/scratch.js';

afterEach(() => void jest.restoreAllMocks());

async function killAndAwait(server: PrivateServer) {
  atEnd(() => server.close());
  const stderr = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const { pid } = server;
  process.kill(pid, 'SIGKILL');
  await eventually(async () => server.pid !== pid);
  return () => stderr.mock.calls.map(([text]) => text).join('');
}

it('restarts a Redis that died, and not one that was closed', async () => {
  const redis = await startRedis(scratchDir());
  const said = await killAndAwait(redis);
  const client = new Redis(redis.url);
  expect(await client.ping().finally(() => client.disconnect())).toBe('PONG');

  await redis.close();
  await sleep(600);
  expect(said()).toMatch(/^bx: The private Redis stopped.*\nbx: .* is running again.\n$/);
  expect(() => process.kill(redis.pid, 0)).toThrow('ESRCH');
});

it('restarts a Postgres that died, and does not take an unreadable column for its death', async () => {
  const postgres = await startPostgres(scratchDir(), scratchDir());
  await migrate(postgres.url);
  const said = await killAndAwait(postgres);
  expect(said()).toContain('The private Postgres stopped');

  const db = new Database(postgres.url);
  atEnd(() => db.close());
  const deep = '['.repeat(250) + ']'.repeat(250);
  await expect(db.shared.query('SELECT $1::json', [deep])).rejects.toThrow(/^JSON is nested/);
  expect(await db.shared.query('SELECT 1 AS one')).toEqual([{ one: 1 }]);
});
