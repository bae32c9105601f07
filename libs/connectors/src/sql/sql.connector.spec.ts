import { once } from 'node:events';
import { type AddressInfo, createConnection, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { type JsonObject, parseJson } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { makeCertificates } from '../../../../test/support/certificates.js';
import { connect } from '../../../../test/support/connector.js';
import { eventually } from '../../../../test/support/eventually.js';
import { atEnd } from '../../../../test/support/scratch.js';
import { startSharedState } from '../../../../test/support/shared-state.js';
import type { ConnectorHost } from '../connector-host.js';
import * as connectorStates from '../tables/connector-states.js';
import { fill, findParameters, PARAMETER_SYNTAX } from './named/named-parameters.js';

let state: Awaited<ReturnType<typeof startSharedState>>;

beforeAll(async () => {
  state = await startSharedState();
  await state.sql(`
    CREATE TYPE stage AS ENUM ('open', 'paid');
    CREATE DOMAIN amount AS numeric(20, 2);
    CREATE TABLE orders (id bigint, customer text, total amount, due date, stage stage);
    INSERT INTO orders VALUES (9007199254740993, 'O''Neil', 12.50, '2025-03-30', 'open'),
                              (2, '北京', 0.10, NULL, 'paid');
    CREATE FUNCTION sneak() RETURNS int LANGUAGE sql AS 'DELETE FROM orders RETURNING 1';
    ALTER DATABASE postgres SET timezone = 'Pacific/Kiritimati';
    ALTER DATABASE postgres SET datestyle = 'German, DMY'`);
});

const database = (query: string | object, settings = {}, host?: ConnectorHost) =>
  connect({ sql: { url: state.databaseUrl, queries: { q: query } }, ...settings }, host);

async function ask(query: string | object, args = '{}') {
  const { call } = await database(query);
  return JSON.stringify(await call('q', parseJson(args) as JsonObject));
}

const busy = () =>
  state.sql(`SELECT 1 FROM pg_stat_activity WHERE application_name = 'bx' AND state <> 'idle'`);

describe('parameters in the text', () => {
  it.each([
    ['a = :a AND b = :b OR :a::int', 'a = $1 AND b = $2 OR $1::int'],
    [
      `':x' E'\\':x' ":x" $$:x$$ $t$ $$ :x $t$ -- :x\n:名`,
      `':x' E'\\':x' ":x" $$:x$$ $t$ $$ :x $t$ -- :x\n$1`,
    ],
    ["/* /* it's */ :x */ v[1:n], v[i:j], (:a)", "/* /* it's */ :x */ v[1:n], v[i:j], ($1)"],
  ])('finds only real ones in %j', (source, text) => {
    const template = findParameters(source, PARAMETER_SYNTAX.postgres);
    expect(fill(template, (name) => `$${template.names.indexOf(name) + 1}`)).toBe(text);
  });
});

describe('a query', () => {
  it('takes its signature from Postgres', async () => {
    const text = 'SELECT * FROM orders WHERE id = ANY(:ids) AND (due < :before OR :before IS NULL)';
    const { operationOf } = await database({ text, parameters: { before: { optional: true } } });
    const { effect, parameters, returns } = operationOf('q');
    expect(effect).toBe('read');
    expect(parameters).toEqual([
      { name: 'ids', type: 'list[int]', required: true },
      { name: 'before', type: 'date str', required: false },
    ]);
    expect(returns.fields.map(({ type }) => type)).toEqual([
      'int',
      'str',
      'Decimal',
      'date str',
      'str',
    ]);
    expect(returns.decimals).toEqual(['total']);
  });

  it("keeps digits and dates, whatever the database's zone and style", async () => {
    expect(await ask('SELECT * FROM orders WHERE id = :id', '{"id": 9007199254740993}')).toBe(
      `[{"id":9007199254740993,"customer":"O'Neil","total":12.50,"due":"2025-03-30","stage":"open"}]`,
    );
  });

  it.each([
    [`'2025-01-01 00:30'::timestamp`, '"2025-01-01T00:30:00"'],
    [`'2025-01-01 00:30:00.123456Z'::timestamptz`, '"2025-01-01T14:30:00.123456+14:00"'],
    [`'36 hours'::interval`, '"PT36H"'],
    [`0.1::float8 + 0.2`, '0.30000000000000004'],
    [`'NaN'::numeric`, '"NaN"'],
    [`'{"n": 12345678901234567890.10}'::jsonb`, '{"n":12345678901234567890.10}'],
    [`'{{1.10,NULL},{2,3}}'::numeric[]`, '[[1.10,null],[2,3]]'],
    [`ARRAY['a,"b', 'NULL', NULL]`, '["a,\\"b","NULL",null]'],
    [`'{open}'::stage[]`, '["open"]'],
    [`1 < 2`, 'true'],
  ])('returns %s as %s', async (expression, json) => {
    expect(await ask(`SELECT ${expression} AS v`)).toBe(`[{"v":${json}}]`);
  });

  it.each([
    ['text', `"x'; DELETE FROM orders; --"`, `"x'; DELETE FROM orders; --"`],
    ['int', '7.0', '7'],
    ['numeric', '0.123456789012345678901', '0.123456789012345678901'],
    ['date', '"2025-03-04T23:30:00-11:00"', '"2025-03-04"'],
    ['text[]', '["a\\"", "{b}", null]', '["a\\"","{b}",null]'],
    ['jsonb', '[1.50]', '[1.50]'],
  ])('binds a %s from %s', async (type, given, json) => {
    expect(await ask(`SELECT :v::${type} AS v`, `{"v": ${given}}`)).toBe(`[{"v":${json}}]`);
  });

  it.each([
    ['{}', 'id is required.'],
    ['{"id": 1.5}', 'id must be int.'],
    ['{"id": 1, "dua": 1}', 'There is no argument "dua". Did you mean "due"?'],
    ['{"id": 1, "due": "03/04/2025"}', 'due must be date str.'],
    ['{"id": 1, "name": "a\\u0000"}', 'name holds a character that the database cannot take.'],
  ])('refuses the arguments %s', async (args, problem) => {
    const text = 'SELECT id FROM orders WHERE id = :id AND due = :due AND customer = :name';
    const parameters = { due: { optional: true }, name: { default: 'x' } };
    await expect(ask({ text, parameters }, args)).rejects.toThrow(problem);
  });

  it.each([
    [
      'SELECT idd FROM orders',
      'queries.q: The erp database answered with the error 42703: column "idd"',
    ],
    ['SELECT 1; SELECT 2', 'multiple commands'],
    ['DELETE FROM orders', 'it returns no columns'],
    ['SELECT id, id FROM orders', 'two of its columns are named id'],
    ['SELECT $1', 'write each parameter as :name'],
    [{ text: 'SELECT :region', parameters: { regoin: {} } }, 'Did you mean "region"?'],
  ])('does not load %j', async (query, problem) => {
    await expect(database(query)).rejects.toThrow(problem);
  });

  it.each([
    'DELETE FROM orders RETURNING id',
    'SELECT sneak()',
    `SELECT set_config('transaction_read_only', 'off', true), sneak()`,
  ])('cannot write with %s', async (text) => {
    await expect(ask(text)).rejects.toThrow(/the error 2500[16]/);
    expect(await state.sql('SELECT 1 FROM orders')).toHaveLength(2);
  });
});

describe('a long result', () => {
  const endless = 'SELECT generate_series(1, 1000000000000) AS n';

  it.each([0, 10, 2010, 5000])('has all of its %i rows', async (count) => {
    const { call } = await database('SELECT generate_series(1, :count::int) AS n');
    expect(await call('q', { count })).toEqual(
      Array.from({ length: count }, (_, i) => ({ n: i + 1 })),
    );
  });

  it('is streamed, and gives its connection back when the reader stops', async () => {
    const { send } = await database(endless, { maxConcurrent: 1 }, await state.newProxy());
    for (let count = 0; count < 2; count++) {
      const reply = await send('q');
      for await (const { rows } of reply.kind === 'list' ? reply.pages : []) {
        expect(rows[0]).toEqual({ n: 1 });
        break;
      }
    }
    await eventually(async () => (await busy()).length === 0);
  });

  it('stops when the connector is turned off', async () => {
    const host = await state.newProxy('switched');
    const reply = await (await database(endless, {}, host)).send('q');
    const reading = async () => {
      for await (const { rows } of reply.kind === 'list' ? reply.pages : []) {
        expect(rows[0]).toEqual({ n: 1 });
        await connectorStates.disable(host.db.tenant(host.tenant), 'erp', 'al');
      }
    };
    await expect(reading()).rejects.toHaveProperty('code', 'connector_disabled');
  });

  it('is an error, not a shorter list, when it fails late', async () => {
    await expect(ask('SELECT 1 / (50 - generate_series(1, 99)) AS n')).rejects.toThrow('22012');
  });

  it('comes in smaller batches when rows are wide, up to the size limit', async () => {
    const text = `SELECT repeat('x', :width) AS v FROM generate_series(1, 300)`;
    const { call } = await database(text, { maxResponseMb: 1 });
    expect(await call('q', { width: 20_000 })).toHaveLength(300);
    await expect(call('q', { width: 2_000_000 })).rejects.toHaveProperty('code', 'too_large');
  });
});

describe('the database', () => {
  const sleeping = () => state.sql(`SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'`);

  it('is reached through a private CA and a client certificate, whatever the address says', async () => {
    const { file, identity, serverOptions } = makeCertificates();
    const postgres = `${new URL(state.databaseUrl).searchParams.get('host')}/.s.PGSQL.5432`;
    const secure = createTlsServer(serverOptions, (socket) => {
      pipeline(socket, createConnection(postgres), socket, () => undefined);
    });
    // Postgres's clients ask for TLS in one message, and start it when told "S".
    const front = createServer((socket) =>
      socket.once('data', () => socket.write('S', () => secure.emit('connection', socket))),
    );
    await once(front.listen(0, '127.0.0.1'), 'listening');
    atEnd(() => front.close());

    const { port } = front.address() as AddressInfo;
    const url = `postgres://bx@127.0.0.1:${port}/postgres?sslmode=disable`;
    const sql = { url, queries: { q: 'SELECT 1 AS n' } };
    const { call } = await connect({ sql, tls: { ca: file('ca.pem'), ...identity } });
    expect(await call('q')).toEqual([{ n: 1 }]);
    await expect(connect({ sql, tls: identity })).rejects.toThrow('certificate');
  });

  it('is not kept busy past the timeout', async () => {
    const { call } = await database('SELECT pg_sleep(600)', { timeoutMs: 1500 });
    await expect(call('q')).rejects.toThrow('did not answer within 1.5 s');
    await eventually(async () => (await sleeping()).length === 0);
  });

  it('is not kept busy for a cell that has ended', async () => {
    const { call } = await database('SELECT pg_sleep(600)', { timeoutMs: 300_000 });
    const cell = new AbortController();
    const outcome = call('q', {}, { signal: cell.signal }).catch(({ code }) => code);
    await eventually(async () => (await sleeping()).length === 1);
    cell.abort();
    expect(await outcome).toBe('cancelled');
    await eventually(async () => (await sleeping()).length === 0);
  });

  it('is asked again when it drops the connection before the first rows', async () => {
    await state.sql('CREATE TABLE pause AS SELECT 600 AS seconds');
    const { call } = await database('SELECT seconds FROM pause, pg_sleep(seconds)');
    const rows = call('q');
    const { pid } = await eventually(async () => (await sleeping())[0]);
    await state.sql('UPDATE pause SET seconds = 0');
    await state.sql(`SELECT pg_terminate_backend(${pid})`);
    expect(await rows).toEqual([{ seconds: 0 }]);
  });
});
