import { createHash, randomUUID } from 'node:crypto';
import {
  AuditLog,
  AuditSearch,
  deleteErasedPayloads,
  findRecord,
  openPayload,
  updateIndex,
  verifyChain,
} from '@bx/audit';
import { auditQuerySchema } from '@bx/contract';
import { asOwner } from '@bx/operations';
import { Database, Keyring } from '@bx/runtime';
import { beforeAll, describe, expect, it, jest } from '@jest/globals';
import pg from 'pg';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { checkSchema, migrate } from '../../apps/cli/src/operator/schema.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { openDatabase } from '../support/stored-data.js';

let url: string;
let db: Database;
let superuser: pg.Client;
let tenants = 0;

beforeAll(async () => {
  const postgres = await startPostgres(scratchDir(), scratchDir());
  url = postgres.url;
  atEnd(() => postgres.close());
  await Promise.all([migrate(url), migrate(url)]);
  db = await openDatabase(url, new Keyring('secret'));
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

  it('follows the format that docs/reference/formats.md gives', async () => {
    const tenant = await chainOf(1);
    const { rows } = await superuser.query(
      'SELECT * FROM audit_records JOIN audit_payloads USING (tenant, seq) WHERE tenant = $1',
      [tenant],
    );
    const { at, sealed_body: sealedBody, payload_hash: payloadHash, hash } = rows[0];
    const { salt, body } = openPayload(db.tenant(tenant), { sealedBody, payloadHash })!;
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
      `UPDATE audit_payloads SET sealed_body = 'null' WHERE seq = 3 AND T`,
      'payload was changed',
    ],
    [
      "another record's payload",
      'UPDATE audit_payloads SET sealed_body = (SELECT sealed_body FROM audit_payloads WHERE seq = 2 AND T) WHERE seq = 3 AND T',
      'payload was changed',
    ],
    [
      'a false size',
      'UPDATE audit_payloads SET bytes = 2e9 WHERE seq = 3 AND T',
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

const pageOf = (tenant: string, query: object) =>
  new AuditSearch(db, tenant).page(auditQuerySchema.parse(query));
const seqsOf = async (tenant: string, query: object) =>
  (await pageOf(tenant, query)).items.map(({ seq }) => seq);

describe('a search by business id', () => {
  const [sessionId, tenant] = [randomUUID(), 'ids'];
  const call = (scope = {}) => ({
    tenant,
    subject: 'ana',
    sessionId,
    callId: randomUUID(),
    ...scope,
  });

  beforeAll(async () => {
    const log = new AuditLog(db);
    const [write, list, unended] = [
      call(),
      call({ sessionId: randomUUID(), subject: 'bo' }),
      call(),
    ];
    const named = { operation: 'erp.update_order', payload: { arguments: { id: 4711 } } };
    const rows = {
      kind: 'call.chunk',
      payload: { rows: [{ order_id: 4711, ref: 'PO-9' }] },
    } as const;
    await log.append(write, { kind: 'call.intent', ...named });
    await log.append(write, { kind: 'call', ...named });
    await log.append(list, rows);
    await log.append(list, rows);
    await log.append(list, {
      kind: 'call',
      operation: 'erp.get_orders',
      payload: { arguments: {} },
    });
    await log.append(unended, rows);
    await log.append(call(), { kind: 'call', payload: { result: { id: 47110, qty: 4711 } } });
    await log.append(call({ tenant: 'other' }), { kind: 'call', payload: { result: 'PO-10' } });
  });

  it('gives each call that named or returned it, once', async () => {
    const searches = [1, 2, 3].map(() => seqsOf(tenant, { businessId: '4711' }));
    expect(await Promise.all(searches)).toEqual(Array(3).fill([2, 5, 6]));
    expect(await seqsOf(tenant, { businessId: ' po-9 ', subject: 'bo' })).toEqual([5]);
    expect(await seqsOf(tenant, { businessId: '4711', operation: 'erp.get_orders' })).toEqual([5]);
  });

  it("finds nothing of another tenant's", async () => {
    expect(await seqsOf('other', { businessId: 'PO-10' })).toEqual([1]);
    expect(await seqsOf(tenant, { businessId: 'PO-10' })).toEqual([]);
  });

  it('keeps hashes that differ between tenants, and between installations', async () => {
    const other = await startPostgres(scratchDir(), scratchDir());
    atEnd(() => other.close());
    await migrate(other.url);
    const otherDb = await openDatabase(other.url, new Keyring('another secret'));
    atEnd(() => otherDb.close());

    const hashes = [];
    for (const [at, database, name] of [
      [url, db, 'k1'],
      [url, db, 'k2'],
      [other.url, otherDb, 'k1'],
    ] as const) {
      await new AuditLog(database).append(call({ tenant: name }), {
        kind: 'call',
        payload: { result: { id: 4711 } },
      });
      await updateIndex(database, name, 1, Infinity);
      const select = `SELECT terms::text FROM audit_mentions WHERE tenant = '${name}'`;
      hashes.push(...(await asOwner(at, (owner) => owner.query<{ terms: string }>(select))));
    }
    expect(new Set(hashes.map(({ terms }) => terms)).size).toBe(3);
  });

  it('forgets what was erased', async () => {
    await new AuditLog(db).append(call(), { kind: 'session.erased', detail: { from: 1 } });
    await deleteErasedPayloads(db.tenant(tenant), sessionId);
    expect(await seqsOf(tenant, { businessId: '4711' })).toEqual([5]);
    const { rows } = await superuser.query(
      `SELECT seq::int FROM audit_mentions WHERE tenant = 'ids' ORDER BY seq`,
    );
    expect(rows).toEqual([{ seq: 3 }, { seq: 4 }]);
  });
});

describe('a search by time', () => {
  const tenant = 'timed';

  beforeAll(async () => {
    const log = new AuditLog(db);
    const clock = jest.spyOn(Date.prototype, 'toISOString');
    const appends = Array.from({ length: 5000 }, (_unused, index) => {
      // Record 4500 comes from a host whose clock is days behind.
      const day = index === 4499 ? 1 : 1 + Math.floor(index / 1000);
      clock.mockReturnValue(`2026-03-0${day}T12:00:00.000Z`);
      return log.append({ tenant, subject: 'ana', agent: `a${index % 500}` }, { kind: 'call' });
    });
    clock.mockRestore();
    await Promise.all(appends);
  });

  it.each([0, 3000, 5000])('misses nothing when %d records are indexed', async (through) => {
    expect(await updateIndex(db, tenant, through, 60_000)).toBe(true);
    const during = (period: object) => seqsOf(tenant, { agent: 'a499', ...period });
    expect(await during({ to: '2026-03-01' })).toEqual([500, 1000, 4500]);
    expect(await during({ from: '2026-03-04', order: 'newest' })).toEqual([5000, 4000, 3500]);
    expect(await during({ from: '2026-03-02T20:00:00+08:00', to: '2026-03-03T12:00:00Z' })).toEqual(
      [1500, 2000],
    );
    expect(await during({ from: '2027-01-01' })).toEqual([]);
  });
});

describe('paging', () => {
  it.each([
    ['oldest', [1, 2, 3, 4]],
    ['newest', [4, 3, 2, 1]],
  ])('from the %s record ends, though the chain grows with each page', async (order, expected) => {
    const tenant = await chainOf(4);
    const seen = [];
    for (let cursor: string | null = ''; cursor !== null;) {
      const page = await pageOf(tenant, { order, limit: 1, cursor });
      seen.push(...page.items.map(({ seq }) => seq));
      await new AuditLog(db).append({ tenant, subject: 'aud' }, { kind: 'audit.read' });
      cursor = page.nextCursor;
    }
    expect(seen).toEqual(expected);
  });

  it('shows a record that was made unreadable', async () => {
    const tenant = await chainOf(1);
    await superuser.query(`UPDATE audit_records SET detail = '{' WHERE tenant = $1`, [tenant]);
    expect(await findRecord(db.tenant(tenant), 1)).toMatchObject({ detail: { unreadable: '{' } });
  });
});

describe('a search of the log', () => {
  const search = (query: object) => seqsOf('searched', query);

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
    `UPDATE audit_payloads SET sealed_body = ''`,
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
