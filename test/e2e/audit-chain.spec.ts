import { createHash, randomUUID } from 'node:crypto';
import { auditQuerySchema } from '@bx/api';
import { AuditLog, listRecords, verifyChain } from '@bx/audit';
import { startPostgres } from '@bx/local';
import { checkSchema, Database, migrate } from '@bx/store';
import { beforeAll, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { atEnd, scratchDir } from '../support/scratch.js';

let url: string;
let db: Database;
let superuser: pg.Client;
let tenants = 0;

beforeAll(async () => {
  const postgres = await startPostgres(scratchDir(), scratchDir());
  url = postgres.url;
  atEnd(() => postgres.close());
  await Promise.all([migrate(url), migrate(url)]);
  db = new Database(url);
  superuser = new pg.Client(url);
  await superuser.connect();
  atEnd(() => Promise.all([db.close(), superuser.end()]));
});

async function chainOf(length: number) {
  const tenant = `t${++tenants}`;
  const log = new AuditLog(db);
  for (let n = 1; n <= length; n++) {
    await log.append(
      { tenant, subject: 'ana' },
      { kind: 'call', outcome: 'ok', detail: { n }, payload: { text: '\0\ud800名' } },
    );
  }
  return tenant;
}

describe('the audit chain', () => {
  it('stays one chain while several processes append at once', async () => {
    const logs = [new AuditLog(db), new AuditLog(db), new AuditLog(db)];
    const appendAll = async (log: AuditLog) => {
      for (let round = 0; round < 20; round++) {
        await Promise.all(
          Array.from({ length: 25 }, () =>
            log.append({ tenant: 'busy', subject: 'ana' }, { kind: 'call' }),
          ),
        );
      }
    };
    await Promise.all(logs.map(appendAll));
    expect(await verifyChain(db.tenant('busy'))).toMatchObject({ ok: true, records: 1500 });

    const { rows } = await superuser.query(
      `SELECT count(DISTINCT xmin::text)::int AS commits FROM audit_records WHERE tenant = 'busy'`,
    );
    expect(rows[0].commits).toBe(60);
  });

  it('follows the format that docs/audit.md gives', async () => {
    const tenant = await chainOf(1);
    const { rows } = await superuser.query(
      'SELECT * FROM audit_records JOIN audit_payloads USING (tenant, seq) WHERE tenant = $1',
      [tenant],
    );
    const { at, salt, body, hash } = rows[0];
    const sha256 = (...parts: (Buffer | string)[]) =>
      createHash('sha256')
        .update(Buffer.concat(parts.map((part) => Buffer.from(part))))
        .digest();
    const header =
      `{"agent":null,"at":"${at.toISOString()}","call_id":null,"cell_id":null,"detail":"{\\"n\\":1}","format":1,"kind":"call",` +
      `"operation":null,"outcome":"ok","payload_hash":"${sha256(salt, body).toString('hex')}","run_id":null,"session_id":null,` +
      `"subject":"ana","tenant":"${tenant}"}`;
    expect(hash.toString('hex')).toBe(
      sha256(Buffer.from('0000000000000001', 'hex'), sha256(header)).toString('hex'),
    );
  });

  it.each([
    [
      'a changed subject',
      `UPDATE audit_records SET subject = 'bo' WHERE seq = 3 AND T`,
      'changed or moved',
    ],
    [
      'a changed time',
      `UPDATE audit_records SET at = at + interval '1 ms' WHERE seq = 3 AND T`,
      'changed or moved',
    ],
    [
      'a changed link to a run',
      'UPDATE audit_records SET run_id = gen_random_uuid() WHERE seq = 3 AND T',
      'changed or moved',
    ],
    [
      'a changed payload',
      `UPDATE audit_payloads SET body = 'null' WHERE seq = 3 AND T`,
      'payload was changed',
    ],
    ['a removed payload', 'DELETE FROM audit_payloads WHERE seq = 3 AND T', 'payload is missing'],
    ['a removed record', 'DELETE FROM audit_records WHERE seq = 3 AND T', 'record is missing'],
    [
      'two records swapped',
      'UPDATE audit_records SET seq = -seq WHERE seq IN (3, 4) AND T; UPDATE audit_records SET seq = seq + 7 WHERE seq < 0 AND T',
      'changed or moved',
    ],
  ])('shows where it has %s', async (_what, tampering, reason) => {
    const tenant = await chainOf(5);
    await superuser.query(tampering.replace(/\bT\b/g, `tenant = '${tenant}'`));
    expect(await verifyChain(db.tenant(tenant))).toMatchObject({
      ok: false,
      records: 2,
      firstBroken: 3,
      reason: expect.stringContaining(reason),
    });
  });
});

describe('a search of the log', () => {
  const search = async (query: object) =>
    (await listRecords(db.tenant('searched'), auditQuerySchema.parse(query))).items.map(
      ({ seq }) => seq,
    );

  beforeAll(async () => {
    const log = new AuditLog(db);
    const calls = [
      ['approval.requested', 'call.intent', 'call.intent', 'call'],
      ['call.intent', 'call.intent'],
    ] as const;
    for (const kinds of calls) {
      const scope = { tenant: 'searched', subject: 'ana', callId: randomUUID() };
      for (const kind of kinds) await log.append(scope, { kind, operation: 'erp.add_note' });
    }
  });

  it('ignores empty filters', async () => {
    expect(await search({ sessionId: '', runId: '', operation: '' })).toEqual([1, 2, 3, 4, 5, 6]);
  });

  it('by operation gives one record for each call, unless it names a kind', async () => {
    expect(await search({ operation: 'erp.add_note' })).toEqual([4, 6]);
    expect(await search({ operation: 'erp.add_note', kind: 'call.intent' })).toEqual([2, 3, 5, 6]);
  });
});

describe("the application's database role", () => {
  it.each([
    `UPDATE audit_records SET subject = 'x'`,
    'DELETE FROM audit_records',
    'TRUNCATE audit_records',
    `UPDATE audit_payloads SET body = ''`,
    'DELETE FROM audit_payloads',
  ])('is refused: %s', async (statement) => {
    await expect(db.tenant('busy').query(statement)).rejects.toThrow('permission denied');
  });

  it("sees no other tenant's rows even in a query that forgets the filter", async () => {
    const [own] = [await chainOf(2), await chainOf(3)];
    expect(await db.tenant(own).query('SELECT tenant FROM audit_records')).toEqual([
      { tenant: own },
      { tenant: own },
    ]);
    expect(await db.shared.query('SELECT tenant FROM audit_records')).toEqual([]);
  });

  it('meets row security on every table that has a tenant', async () => {
    const { rows } = await superuser.query(`
      SELECT DISTINCT relrowsecurity FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
      WHERE a.attname = 'tenant' AND c.relkind = 'r'`);
    expect(rows).toEqual([{ relrowsecurity: true }]);
  });
});

describe('the schema', () => {
  const databaseAs = (user: string, name: string) =>
    url.replace('//bx@', `//${user}@`).replace('/postgres?', `/${name}?`);

  it('is refused until migrated, can be migrated by an owner who is no superuser, and is refused when newer', async () => {
    await superuser.query('CREATE ROLE owner LOGIN IN ROLE bx_app');
    await superuser.query('CREATE DATABASE fresh OWNER owner');
    const fresh = new Database(databaseAs('owner', 'fresh'));
    atEnd(() => fresh.close());

    await expect(checkSchema(fresh)).rejects.toMatchObject({ code: 'schema_outdated' });
    expect(await migrate(databaseAs('owner', 'fresh'))).not.toEqual([]);
    expect(await checkSchema(fresh)).toMatch(/^[\da-f-]{36}$/);

    await superuser.query(`INSERT INTO bx_migrations (timestamp, name) VALUES (9e12, 'Future')`);
    await expect(checkSchema(db)).rejects.toMatchObject({ code: 'schema_too_new' });
  });
});
