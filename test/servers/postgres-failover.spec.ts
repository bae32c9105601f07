import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '@bx/runtime';
import { beforeAll, expect, it } from '@jest/globals';
import { migrate } from '../../apps/cli/src/operator/schema.js';
import { PostgresNode, postgresUrl } from '../support/postgres-node.js';
import { atEnd, scratchDir } from '../support/scratch.js';

const READ_ONLY = 'Postgres is unavailable: the server is read-only';
const WRITE = 'DELETE FROM workers';

/** Stands in for a host name that a managed service moves to the new primary. */
const name = join(scratchDir(), 'primary');
let primary: PostgresNode;
let standby: PostgresNode;

function moveNameTo(node: PostgresNode) {
  rmSync(name, { force: true });
  symlinkSync(node.socketDir, name);
}

/** With several connections open, each of which could stay behind. */
async function connect(...socketDirs: string[]) {
  const db = new Database(postgresUrl(socketDirs, 'owner', 'bx'));
  atEnd(() => db.close());
  await Promise.all([0, 1, 2, 3].map(() => write(db)));
  return db;
}

const write = (db: Database) => db.shared.query(WRITE);

async function restoredAt(db: Database) {
  const [row] = await db.shared.query<{ at: Date | null }>('SELECT notice_restore() AS at');
  return row?.at;
}

beforeAll(async () => {
  [primary, standby] = [await PostgresNode.create(), new PostgresNode()];
  await primary.sql('CREATE ROLE owner LOGIN CREATEROLE');
  await primary.sql('CREATE DATABASE bx OWNER owner');
  await standby.follow(primary);
  moveNameTo(primary);
});

it('migrates the primary, wherever it is listed, as an owner with only CREATEROLE', async () => {
  const url = (...nodes: PostgresNode[]) =>
    postgresUrl(
      nodes.map(({ socketDir }) => socketDir),
      'owner',
      'bx',
    );
  await expect(migrate(url(standby))).rejects.toThrow(READ_ONLY);
  expect(await migrate(url(standby, primary))).not.toEqual([]);
});

it('leaves a primary that turns read-only, without a failed statement once another is there', async () => {
  const listed = await connect(standby.socketDir, primary.socketDir);
  const [named, early] = [await connect(name), await connect(name)];
  expect(await restoredAt(named)).toBeNull();

  await primary.set('default_transaction_read_only', 'on');
  await expect(early.shared.query('SELECT 1')).rejects.toThrow(READ_ONLY);
  await standby.promote();
  await standby.set('synchronous_standby_names', '');
  moveNameTo(standby);

  await Promise.all([
    write(listed),
    write(early),
    named.transaction('', (sql) => sql.query(WRITE)),
  ]);
  // Commits may have been lost, so writes that were under way must not simply be sent again.
  expect(await restoredAt(named)).toEqual(expect.any(Date));
  [primary, standby] = [standby, primary];
});

it('does not stay on an old primary that came back as a standby before the name moved', async () => {
  await standby.follow(primary);
  const [listed, named] = [
    await connect(primary.socketDir, standby.socketDir),
    await connect(name),
  ];

  await primary.crash();
  await standby.promote();
  await primary.follow(standby);
  await expect(named.shared.query('SELECT 1')).rejects.toThrow(READ_ONLY);
  await write(listed);

  moveNameTo(standby);
  await write(named);
});
