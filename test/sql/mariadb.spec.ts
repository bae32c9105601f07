import { type JsonObject, parseJson } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { connect } from '../support/connector.js';
import { eventually } from '../support/eventually.js';
import { hasMariaDb } from '../support/mariadb.js';
import { mariaDbShop, type Shop } from './databases.js';

(hasMariaDb ? describe : describe.skip)('a named query on MariaDB, if that is installed', () => {
  let shop: Shop;
  beforeAll(async () => {
    shop = await mariaDbShop();
    await shop.sql(`
      CREATE TABLE kinds (big bigint, small float, at datetime(6), flags bit(9), bytes binary(2));
      INSERT INTO kinds VALUES (9007199254740993, 0.1, '2025-01-01 00:30:00.123456', 257, 'ab'),
                               (9007199254740992, NULL, NULL, NULL, NULL)`);
  });

  const database = (q: string | object, settings = {}) =>
    connect({ sql: { url: shop.url, queries: { q } }, ...settings });
  async function ask(query: string, args = '{}') {
    const { call } = await database(query);
    return JSON.stringify(await call('q', parseJson(args) as JsonObject));
  }
  const running = () =>
    shop.sql(`SELECT 1 FROM information_schema.processlist WHERE command = 'Execute'`);

  it('takes its columns from the database', async () => {
    const { operationOf } = await database(
      'SELECT id, amount, placed FROM `orders` WHERE id = :id',
    );
    expect(operationOf('q')).toMatchObject({
      parameters: [{ name: 'id', required: true }],
      returns: { fields: [{ type: 'int' }, { type: 'Decimal' }, { type: 'date str' }] },
      tables: ['orders'],
    });
  });

  it.each([
    [
      'SELECT * FROM kinds WHERE big = :big',
      '{"big": 9007199254740993}',
      '[{"big":9007199254740993,"small":0.1,"at":"2025-01-01T00:30:00.123456","flags":257,"bytes":"\\\\x6162"}]',
    ],
    ['SELECT id FROM orders WHERE amount = :a', '{"a": 123456789012345678.91}', '[{"id":3}]'],
    ['SELECT id FROM orders WHERE amount = :a', '{"a": 123456789012345678.92}', '[]'],
    [
      'SELECT id FROM orders WHERE id IN (:ids) ORDER BY id LIMIT :n',
      '{"ids": [2, 3], "n": 1}',
      '[{"id":2}]',
    ],
    ['SELECT count(*) AS n FROM orders WHERE id NOT IN (:ids)', '{"ids": []}', '[{"n":5}]'],
    [`SELECT ':x\\'' AS a, :x AS b # :y`, `{"x": "\\\\' OR 1"}`, `[{"a":":x'","b":"\\\\' OR 1"}]`],
  ])('answers %s for %s', async (query, args, json) => {
    expect(await ask(query, args)).toBe(json);
  });

  it.each([
    ['SELECT idd FROM orders', 'queries.q: The erp database answered with the error 1054'],
    ['SELECT 1; SELECT 2', 'the error 1064'],
    ['DROP TABLE orders', /the error 1792|returns no columns/],
    ['SELECT ?', 'write each parameter as :name'],
  ])('does not load %s', async (query, problem) => {
    await expect(database(query)).rejects.toThrow(problem);
  });

  it('cannot write, nor list a table that is not there', async () => {
    await expect(ask('SELECT NEXTVAL(tickets) AS n')).rejects.toThrow('the error 1792');
    await expect(connect({ sql: { url: shop.url, tables: ['order'] } })).rejects.toThrow(
      'there is no table or view order',
    );
  });

  it.each([0, 10, 2010, 5000])('has all of its %i rows', async (count) => {
    const { call } = await database('SELECT seq AS n FROM seq_1_to_5000 WHERE seq <= :count');
    const all = Array.from({ length: count }, (_, i) => ({ n: i + 1 }));
    expect(await call('q', { count })).toEqual(all);
    expect(await call('q', { count })).toEqual(all);
  });

  it('is an error, not a shorter list, when it fails late or a row is too large', async () => {
    const late = 'SELECT exp(if(seq = 4000, 9999, 1)) AS n FROM seq_1_to_5000';
    await expect(ask(late)).rejects.toThrow('the error 1690');
    const wide = `SELECT repeat('x', :width) AS v FROM seq_1_to_300`;
    const { call } = await database(wide, { maxResponseMb: 1 });
    expect(await call('q', { width: 20_000 })).toHaveLength(300);
    await expect(call('q', { width: 2_000_000 })).rejects.toHaveProperty('code', 'too_large');
  });

  it('is streamed, and stopped when the reader stops', async () => {
    const endless = 'SELECT seq AS n FROM seq_1_to_1000000000000';
    const { send } = await database(endless, { maxConcurrent: 1 });
    for (let count = 0; count < 2; count++) {
      const reply = await send('q');
      for await (const { rows } of reply.kind === 'list' ? reply.pages : []) {
        expect(rows[0]).toEqual({ n: 1 });
        break;
      }
    }
    await eventually(async () => (await running()).length === 0);
  });

  it('is stopped when its time is up', async () => {
    const { call } = await database('SELECT sleep(600) AS n', { timeoutMs: 2000 });
    await expect(call('q')).rejects.toThrow('did not answer within 2 s');
    await eventually(async () => (await running()).length === 0);
  });
});
