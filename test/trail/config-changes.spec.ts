import { renameSync } from 'node:fs';
import { AuditLog, ConfigRecorder, readRecords } from '@bx/audit';
import { type Role, ROLES } from '@bx/config';
import { createLogger, Database, Keyring, LiveConfig } from '@bx/runtime';
import { beforeAll, expect, it } from '@jest/globals';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { ConfigFile } from '../../apps/cli/src/operator/config-file.js';
import { ConfigWatcher } from '../../apps/cli/src/operator/config-watcher.js';
import { migrate } from '../../apps/cli/src/operator/schema.js';
import { eventually } from '../support/eventually.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { configFile, keysFor, secretOf } from '../support/stack.js';

const config = {
  tenants: {
    acme: {
      keys: keysFor({ ana: ['clerk'] }),
      connectors: { erp: { openapi: '/erp.yaml', auth: { type: 'bearer', token: 'first-token' } } },
      roles: { clerk: { read: ['*'], mask: { iban: 'redact' } as object } },
    },
    globex: {},
  },
};

let db: Database;
const seen = new Map<string, number>();

async function start(roles: readonly Role[] = ROLES, path = configFile(config)) {
  const file = new ConfigFile(path, {}, roles);
  const recorder = new ConfigRecorder(db, new AuditLog(db), roles);
  await recorder.record(file.initial);
  const live = new LiveConfig(file.initial);
  return { live, watcher: new ConfigWatcher(file, live, recorder, createLogger('silent')) };
}

const startApart = () => Promise.all([...ROLES, ...ROLES].map((role) => start([role])));

async function newRecords(tenant = 'acme') {
  const condition = { text: 'r.seq > $2', values: [seen.get(tenant) ?? 0] };
  const reading = { limit: 100, maxPayloadBytes: 1e6 };
  const records = await readRecords(db.tenant(tenant), condition, reading);
  for (const { seq } of records) seen.set(tenant, seq);
  return records;
}

beforeAll(async () => {
  const postgres = await startPostgres(scratchDir(), scratchDir());
  await migrate(postgres.url);
  db = new Database(postgres.url);
  atEnd(() => db.close().finally(() => postgres.close()));
  await db.unlock(new Keyring('k'.repeat(32)));
});

it('records nothing for a new installation, or for a restart with the same config', async () => {
  await start(['worker']);
  await startApart();
  await start();
  expect(await newRecords()).toEqual([]);
});

it('records an edit made while bx was down, once for all replicas', async () => {
  config.tenants.acme.roles.clerk.mask = {};
  await startApart();
  const records = await newRecords();
  expect(records).toMatchObject([
    { kind: 'config.changed', subject: 'bx', detail: { changed: ['roles.clerk'], atStart: true } },
  ]);
  const { before, after } = (records[0]!.payload as Record<string, Record<string, unknown>>)[
    'roles.clerk'
  ];
  expect([before, after].map((role) => JSON.stringify(role).includes('iban'))).toEqual([
    true,
    false,
  ]);
  expect(await newRecords('globex')).toEqual([]);
});

it('records that a secret changed, and nothing of the secret', async () => {
  config.tenants.acme.connectors.erp.auth.token = 'second-token';
  config.tenants.acme.keys[0].secret = secretOf('other');
  await startApart();
  const records = await newRecords();
  expect(records.flatMap(({ detail }) => detail.changed).sort()).toEqual([
    'connectors.erp',
    'keys',
  ]);
  const keys = [{ subject: 'ana', roles: ['clerk'], attributes: {} }];
  expect(Object.assign({}, ...records.map(({ payload }) => payload))).toEqual({
    keys: { before: keys, after: keys },
  });
});

it('records a tenant that was added or removed', async () => {
  config.tenants.initech = config.tenants.globex;
  delete config.tenants.globex;
  await start();
  await start();
  for (const tenant of ['globex', 'initech'])
    expect(await newRecords(tenant)).toMatchObject([{ kind: 'config.changed' }]);
});

it('records a reload once, and not again at the next start', async () => {
  const path = configFile(config);
  const replicas = await Promise.all([start(ROLES, path), start(ROLES, path)]);
  const watches = replicas.map(({ watcher }) => watcher.start());
  config.tenants.acme.retention = '90d';
  renameSync(configFile(config), path);
  await eventually(() => replicas.every(({ live }) => live.tenant('acme')!.retention));
  await Promise.all(watches.map((watch) => watch.close()));
  await start();
  expect((await newRecords()).map(({ detail }) => detail)).toEqual([
    { by: ROLES, changed: ['retention'] },
  ]);
});
