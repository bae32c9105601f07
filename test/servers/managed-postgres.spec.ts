import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '@bx/config';
import { asOwner, reseal } from '@bx/operations';
import { Database, Keyring, type Sql } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { migrate } from '../../apps/cli/src/operator/schema.js';
import { MIGRATIONS } from '../../migrations/index.js';
import { demoErp } from '../support/demo-erp.js';
import { hasPgbouncer, startPgbouncer } from '../support/pgbouncer.js';
import { PostgresNode, postgresUrl, queryAt } from '../support/postgres-node.js';
import { atEnd } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

const SECRET_KEY = 'k'.repeat(32);
const POOL_SIZE = 2;

let server: PostgresNode;
const direct = (user: string, database = 'bx') => postgresUrl([server.socketDir], user, database);

function runScript(passwords: Record<string, string>) {
  const script = join(PACKAGE_ROOT, 'deploy/compose/create-database.sql');
  return promisify(execFile)('psql', ['-X', '--file', script, direct('admin', 'postgres')], {
    env: { ...process.env, ...passwords },
  });
}

beforeAll(async () => {
  server = await PostgresNode.create();
  await server.sql('CREATE ROLE admin LOGIN CREATEROLE CREATEDB');
  await queryAt(direct('postgres', 'template1'), 'ALTER SCHEMA public OWNER TO admin');
});

describe('an administrator who is no superuser', () => {
  it('makes no user without a password', async () => {
    await expect(
      runScript({ BX_OWNER_PASSWORD: 'one', BX_APPLICATION_PASSWORD: '' }),
    ).rejects.toThrow('Set BX_OWNER_PASSWORD and BX_APPLICATION_PASSWORD');
    expect(await server.sql(`SELECT FROM pg_roles WHERE rolname LIKE 'bx%'`)).toEqual([]);
  });

  it('makes the database and its users with the script', async () => {
    await runScript({ BX_OWNER_PASSWORD: "o'ne", BX_APPLICATION_PASSWORD: 'two' });
    expect(
      await server.sql(`SELECT datdba::regrole AS owner FROM pg_database WHERE datname = 'bx'`),
    ).toEqual([{ owner: 'bx_owner' }]);
  });
});

(hasPgbouncer ? describe : describe.skip)('behind pgbouncer, if that is installed', () => {
  let pooled: (user: string) => string;
  let db: Database;

  beforeAll(async () => {
    const socketDir = await startPgbouncer(server.socketDir, ['bx', 'bx_owner'], POOL_SIZE);
    pooled = (user) => postgresUrl([socketDir], user, 'bx');
    db = new Database(pooled('bx'));
    atEnd(() => db.close());
  });

  /** What the next client would find on each of the user's servers. */
  async function leftOnServers(user: string) {
    const clients = Array.from({ length: POOL_SIZE }, () => new pg.Client(pooled(user)));
    const found = [];
    for (const client of clients) {
      await client.connect();
      await client.query('BEGIN');
      const { rows } = await client.query(`
        SELECT 'role ' || current_user AS state WHERE current_user <> session_user
        UNION ALL SELECT 'tenant' WHERE current_setting('bx.tenant', true) <> ''
        UNION ALL SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name'
        UNION ALL SELECT name FROM pg_prepared_statements WHERE name NOT LIKE 'PGBOUNCER%'
        UNION ALL SELECT name FROM pg_cursors
        UNION ALL SELECT pg_listening_channels()
        UNION ALL SELECT 'lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()`);
      found.push(...rows);
    }
    for (const client of clients) await client.query('COMMIT').finally(() => client.end());
    return found;
  }

  it('two migrations by the owner take turns, and leave no lock', async () => {
    const applied = await Promise.all([migrate(pooled('bx_owner')), migrate(pooled('bx_owner'))]);
    expect(applied.flat()).toHaveLength(MIGRATIONS.length);
    expect(await leftOnServers('bx_owner')).toEqual([]);
  });

  it("a statement has its own tenant, whatever another's has or a stranger left", async () => {
    for (let servers = 0; servers < POOL_SIZE; servers++) {
      await queryAt(pooled('bx'), `SET bx.tenant = 'stranger'`);
    }
    const WHO = `current_user || ' ' || current_setting('bx.tenant')`;
    const ask = async (sql: Sql) => {
      const [row] = await sql.query<{ who: string }>(`SELECT ${WHO} || $1 AS who`, ['']);
      return [row?.who, String(await sql.bytes(`SELECT convert_to(${WHO}, 'UTF8')`))];
    };
    const tenants = Array.from({ length: 200 }, (_, turn) => (turn % 2 ? 'acme' : 'globex'));
    const answers = await Promise.all(
      tenants.map((tenant, turn) =>
        turn % 3 ? ask(db.tenant(tenant)) : db.transaction(tenant, ask),
      ),
    );
    expect(answers).toEqual(tenants.map((tenant) => Array(2).fill(`bx_app ${tenant}`)));

    for (let servers = 0; servers < POOL_SIZE; servers++) await queryAt(pooled('bx'), 'RESET ALL');
    await ask(db.tenant('acme'));
    expect(await leftOnServers('bx')).toEqual([]);
  });

  it('a statement is refused once its transaction has ended', async () => {
    const kept = await db.transaction('acme', (sql) => Promise.resolve(sql));
    await expect(kept.query('SELECT 1')).rejects.toThrow('after its transaction had ended');
  });

  it("two tenants' cells call, write and are audited at once", async () => {
    const { connector } = await demoErp();
    const tenant = (subject: string) => ({
      keys: keysFor({ [subject]: ['analyst', 'auditor'] }),
      connectors: { erp: connector },
      roles: { analyst: { read: ['erp.*'], writeUnattended: ['erp.add_note'] } },
      agents: { buyer: {} },
    });
    const stack = await Stack.start(
      { tenants: { acme: tenant('ana'), globex: tenant('gus') } },
      { env: { DATABASE_URL: pooled('bx_owner'), BX_SECRET_KEY: SECRET_KEY } },
    );
    await Promise.all(
      ['ana', 'gus', 'ana', 'gus'].map(async (subject, turn) => {
        const session = await stack.session(subject, 'buyer');
        const cell = await session.exec(
          `bx.erp.add_note(id=1, text="${turn}")\n[bx.erp.get_order(id=n)["order_id"] for n in (1, 2, 3)]`,
        );
        expect(cell).toMatchObject({ status: 'succeeded', value: [1, 2, 3] });
        const other = subject === 'ana' ? 'gus' : 'ana';
        expect((await stack.http(other, `GET /v1/cells/${cell.id}`)).status).toBe(404);
        expect((await stack.http(subject, 'GET /v1/audit/verify')).json.ok).toBe(true);
      }),
    );
    await stack.process.stop();
    expect(await leftOnServers('bx_owner')).toEqual([]);
  });

  it('everything is sealed again with a new key', async () => {
    const keyring = new Keyring('n'.repeat(32), [SECRET_KEY]);
    const tallies = await asOwner(pooled('bx_owner'), (sql) =>
      Array.fromAsync(reseal(sql, keyring)),
    );
    expect(tallies.filter(({ resealed }) => resealed > 0).length).toBeGreaterThan(1);
    expect(tallies.filter(({ unreadable }) => unreadable > 0)).toEqual([]);
    expect(await leftOnServers('bx_owner')).toEqual([]);
  });
});
