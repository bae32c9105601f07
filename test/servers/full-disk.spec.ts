import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { Supervised } from '../../apps/cli/src/local/private-server.js';
import { roomInFolder } from '@bx/runtime';
import { eventually } from '../support/eventually.js';
import { INITDB_OPTIONS, postgresUrl } from '../support/postgres-node.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

/** A small disk, which only Postgres has mounted, as this process reaches it. */
let disk: string;
let stack: Stack;

beforeAll(async () => {
  const [mount, socketDir] = [scratchDir(), scratchDir()];
  const postgres = new Supervised('Postgres', [
    ...['--size', String(120 * 2 ** 20), '--tmpfs', mount, 'sh', '-c'],
    `initdb ${INITDB_OPTIONS.join(' ')} "$0/data" && exec postgres -D "$0/data" -k "$1" -h ''`,
    ...[mount, socketDir],
  ]);
  atEnd(() => postgres.stop('SIGQUIT'));
  await postgres.waitFor(/ready to accept/);
  disk = `/proc/${postgres.pid}/root${mount}`;
  stack = await Stack.start(
    { tenants: { acme: { keys: keysFor({ ana: ['admin'] }), agents: { buyer: {} } } } },
    { env: { DATABASE_URL: postgresUrl([socketDir]) } },
  );
});

const readinessWhen = (status: number) =>
  eventually(async () => {
    const answer = await stack.http('ana', 'GET /readyz');
    return answer.status === status && answer.json;
  });

it('is not ready while a disk is full, and says so', async () => {
  await readinessWhen(200);
  const filler = join(disk, 'filler');
  const { bsize, blocks } = statfsSync(disk);
  expect(() => writeFileSync(filler, Buffer.alloc(bsize * blocks))).toThrow('ENOSPC');

  expect(await readinessWhen(503)).toMatchObject({ problems: ["Postgres's disk is full."] });
  await expect(roomInFolder('The folder', disk)()).rejects.toThrow('The folder is on a full disk.');

  rmSync(filler);
  await readinessWhen(200);
  await roomInFolder('The folder', disk)();
});
