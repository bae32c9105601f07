import { execFileSync } from 'node:child_process';
import { BxError, parseJson, stringify } from '@bx/contract';
import { SessionEntity } from '@bx/journal';
import { Any, type Database, isOutage, Keyring, SEALED_COLUMNS, type Sql } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import type { QueryResultRow } from 'pg';
import { RefusedUseEntity } from '../../libs/governance/src/tables/refused-use.entity.js';
import { atEnd } from '../support/scratch.js';
import { startSharedState } from '../support/shared-state.js';
import { openDatabase } from '../support/stored-data.js';
import { allEntities, declaredFacts, migratedFacts } from './schema.js';

let entities: Awaited<ReturnType<typeof allEntities>>;
let admin: (text: string) => Promise<QueryResultRow[]>;
let db: Database;

beforeAll(async () => {
  entities = await allEntities();
  const state = await startSharedState();
  admin = state.sql;
  db = await openDatabase(state.databaseUrl, new Keyring('k'.repeat(32)));
  atEnd(() => db.close());
});

describe('the entities and the migrations', () => {
  /** TypeORM needs a key for every entity. This table has none, for speed. */
  const NOMINAL_KEY = 'vault_tokens PRIMARY KEY (batch_id, hash, family)';

  async function disagreements() {
    const declared = new Set(declaredFacts(entities).filter((fact) => fact !== NOMINAL_KEY));
    const migrated = new Set(await migratedFacts(admin));
    return [
      ...[...declared.difference(migrated)].map((fact) => `only in entities: ${fact}`),
      ...[...migrated.difference(declared)].map((fact) => `only in migrations: ${fact}`),
    ];
  }

  it('agree on tables, columns, types, defaults and keys', async () => {
    expect(await disagreements()).toEqual([]);
  });

  it.each([
    ['CREATE TABLE notes ()', 'migrations: notes is a table'],
    ['DROP TABLE tasks', 'entities: tasks is a table'],
    ['ALTER TABLE tasks ADD note text', 'migrations: tasks.note text null'],
    ['ALTER TABLE files DROP size', 'entities: files.size integer'],
    ['ALTER TABLE files ALTER size TYPE bigint', 'migrations: files.size bigint'],
    ['ALTER TABLE files ALTER size DROP NOT NULL', 'entities: files.size integer not null'],
    ['ALTER TABLE runs ALTER depth SET DEFAULT 1', 'runs.depth integer not null, default 1'],
    ['ALTER TABLE tasks DROP CONSTRAINT tasks_pkey', 'entities: tasks PRIMARY KEY (call_id)'],
    ['ALTER TABLE tasks DROP CONSTRAINT tasks_run_id_fkey', 'entities: tasks FOREIGN KEY (run_id)'],
    ['ALTER TABLE runs ADD FOREIGN KEY (key_id) REFERENCES api_keys', 'migrations: runs FOREIGN'],
  ])('would not agree after %s', async (change, complaint) => {
    await admin(`BEGIN; ${change}`);
    const found = await disagreements().finally(() => admin('ROLLBACK'));
    expect(found).toContainEqual(expect.stringContaining(complaint));
  });

  it('have just the sealed columns that a rotation of the key reseals', () => {
    const sealed = entities.flatMap(({ tableName, columns }) =>
      columns
        .filter(({ type, databaseName }) => type === 'bytea' && databaseName.startsWith('sealed'))
        .map(({ databaseName }) => `${tableName}.${databaseName}`),
    );
    const listed = SEALED_COLUMNS.map(({ table, column }) => `${table}.${column}`);
    expect(listed.sort()).toEqual(sealed.sort());
  });

  it('put every table that has a tenant under row security', async () => {
    const guarded = await admin(`SELECT tablename FROM pg_tables JOIN pg_policies
      USING (schemaname, tablename) WHERE rowsecurity AND policyname = 'own_tenant'`);
    const ofTenants = entities.filter((entity) => entity.findColumnWithDatabaseName('tenant'));
    expect(guarded.map(({ tablename }) => tablename).sort()).toEqual(
      ofTenants.map(({ tableName }) => tableName).sort(),
    );
  });
});

describe('a repository', () => {
  const sessionsOf = (tenant: string) => db.tenant(tenant).repository(SessionEntity);

  async function addSession(sql: Sql, fields = {}) {
    const id = crypto.randomUUID();
    const session = {
      id,
      tenant: sql.tenant,
      subject: 'ann',
      agent: 'clerk',
      sealedReadRights: Buffer.of(1),
    };
    await sql.repository(SessionEntity).insert({ ...session, ...fields });
    return id;
  }

  it("cannot read, change or add another tenant's rows, even with no condition on the tenant", async () => {
    const [ours, theirs] = [await addSession(db.tenant('a')), await addSession(db.tenant('b'))];
    const both = { id: Any([ours, theirs]) };

    // At once, so that the tenants take turns on the pool's connections.
    const tenants = Array.from({ length: 60 }, (_, index) => ['a', 'b', ''][index % 3]!);
    const seen = await Promise.all(tenants.map((tenant) => sessionsOf(tenant).findBy(both)));
    expect(seen.map((rows) => rows.map(({ tenant }) => tenant).join())).toEqual(tenants);

    expect(await sessionsOf('a').update(both, { agent: 'other' })).toMatchObject({ affected: 1 });
    expect(await sessionsOf('b').findOneBy(both)).toMatchObject({ id: theirs, agent: 'clerk' });
    await expect(addSession(db.tenant('a'), { tenant: 'b' })).rejects.toThrow('row-level security');
    await expect(sessionsOf('a').delete(both)).rejects.toThrow('permission denied');
  });

  it('takes part in the transaction of its Sql', async () => {
    let id = '';
    const work = db.transaction('a', async (sql) => {
      id = await addSession(sql);
      expect(await sql.query('SELECT id FROM sessions WHERE id = $1', [id])).toEqual([{ id }]);
      expect(await sessionsOf('a').existsBy({ id })).toBe(false);
      throw new BxError('conflict', 'Undone');
    });
    await expect(work).rejects.toThrow('Undone');
    expect(await sessionsOf('a').existsBy({ id })).toBe(false);
  });

  it('keeps text and JSON numbers exact', async () => {
    const json = '{"id":12345678901234567891,"rate":0.10000000000000000001,"nul":"\\u0000"}';
    const subject = `'; :id $1 "`;
    const id = await addSession(db.tenant('a'), { subject });
    const row = await sessionsOf('a').findOneBy({ id, subject });
    expect(row).toMatchObject({ seq: expect.any(Number), createdAt: expect.anything() });

    const uses = db.tenant('a').repository(RefusedUseEntity);
    const latest = parseJson(json, 10) as never;
    await uses.insert({ tenant: 'a', keyId: id, subject, reason: 'revoked', uses: 1, latest });
    expect(stringify((await uses.findOneBy({ keyId: id }))!.latest)).toBe(json);
  });

  it('refuses a condition that has no value', async () => {
    await expect(sessionsOf('a').findBy({ id: undefined })).rejects.toThrow(/undefined/i);
    const update = sessionsOf('a').update({ tenant: 'a', id: undefined }, { agent: 'all' });
    await expect(update).rejects.toThrow(/undefined/i);
  });

  it('tells an outage from a faulty statement, and attaches no values to either', async () => {
    const id = await addSession(db.tenant('a'));
    const fault = await addSession(db.tenant('a'), { id, subject: 'private' }).catch((e) => e);
    expect(fault).toMatchObject({ code: '23505' });
    expect(JSON.stringify(fault)).not.toContain('private');

    const cutOff = db.transaction('a', async (sql) => {
      const [own] = await sql.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
      await admin(`SELECT pg_terminate_backend(${own!.pid}, 5000)`);
      return sql.repository(SessionEntity).findBy({ id });
    });
    expect(isOutage(await cutOff.catch((error) => error))).toBe(true);
    expect(await sessionsOf('a').existsBy({ id })).toBe(true);
  });
});

it("loads none of TypeORM for the client's commands, and not its engine for those that read a signed file", () => {
  const loadedBy = (file: string) => {
    const script = `await import('./dist/apps/cli/src/${file}.js');
      const { cache } = (await import('node:module')).createRequire(import.meta.url);
      console.log(Object.keys(cache).filter((path) => path.includes('/typeorm/')).join())`;
    return execFileSync(process.execPath, ['--input-type=module', '-e', script]).toString().trim();
  };
  expect(loadedBy('client-commands')).toBe('');
  expect(loadedBy('client/replay')).toContain('decorator/entity/Entity.js');
  expect(loadedBy('client/replay')).not.toContain('DataSource.js');
});
