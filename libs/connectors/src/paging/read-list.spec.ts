import { describe, expect, it } from '@jest/globals';
import { connectorFor } from '../../../../test/support/connector.js';
import type { Handler } from '../../../../test/support/http-server.js';

const ROWS = Array.from({ length: 25 }, (_, id) => ({ id }));
/** Every server here caps its pages at 10, whatever it is asked for. */
const from = (start: number) => ROWS.slice(start, start + 10);
const after = (start: number) => (start + 10 < ROWS.length ? start + 10 : null);

const RESULTS = { style: 'offset', rows: 'results' };

type Answer = (at: number, ...rest: Parameters<Handler>) => unknown;

async function list(parameters: string[], answer: Answer, paging?: object) {
  const get = {
    operationId: 'list',
    parameters: parameters.map((name) => ({ name, in: 'query' })),
  };
  const handler: Handler = (request, response) =>
    answer(Number(request.url.searchParams.get(parameters[0] ?? 'at')), request, response);
  return (await connectorFor({ paths: { '/rows': { get } } }, handler, { paging })).call('list');
}

describe('every row arrives', () => {
  it.each<[string, string[], Answer, object?]>([
    ['by offset, with a total', ['offset', 'limit'], (at) => ({ results: from(at), total: 25 })],
    ['by offset, as a bare array', ['skip', 'take'], (at) => from(at)],
    ['by page number', ['page', 'per_page'], (page) => ({ orders: from(page * 10 - 10) })],
    [
      'by cursor',
      ['cursor'],
      (at) => ({ data: from(at), meta: { cursor: at, next_cursor: after(at) } }),
    ],
    [
      'by next link',
      [],
      (at) => ({ value: from(at), '@odata.nextLink': after(at) && `/api/rows?at=${after(at)}` }),
    ],
    [
      'by Link header',
      [],
      (at, _request, response) => {
        if (after(at))
          response.setHeader('link', `</first>; rel="first", <?at=${after(at)}>; rel="next"`);
        return from(at);
      },
    ],
    [
      'as configured',
      ['begin'],
      (at) => ({ body: { list: from(at) }, warnings: [] }),
      { style: 'offset', offset: 'begin', rows: 'body.list' },
    ],
    [
      'as configured, where the description shows neither parameters nor rows',
      [],
      (at) => ({ hits: from(at), took: 3 }),
      { style: 'offset', offset: 'at', rows: 'hits' },
    ],
    ['by start, with a count', ['start', 'limit'], (at) => ({ count: 25, data: from(at) })],
    ['with a count of each page', ['offset'], (at) => ({ count: from(at).length, data: from(at) })],
    ['where the rows are not as configured', ['offset'], (at) => ({ items: from(at) }), RESULTS],
    [
      'by a parameter other than the configured one',
      ['page'],
      (page) => ({ results: from(page * 10 - 10) }),
      RESULTS,
    ],
    [
      'as records, from a table with a header',
      ['offset'],
      (at) => ({ columns: ['id'], rows: from(at).map(({ id }) => [id]) }),
    ],
  ])('%s', async (...[, parameters, answer, paging]) => {
    expect(await list(parameters, answer, paging)).toEqual(ROWS);
  });

  it.each<(page: number) => object>([
    (page) => ({ count: 25, next: page < 3 ? `?page=${page + 1}` : null, previous: null }),
    (page) => ({ next: page < 3 ? `?page=${page + 1}` : null }),
    () => ({ total_pages: 3 }),
  ])('where the page after the last is a 404 (%#)', async (envelope) => {
    const answer: Answer = (page, _request, response) =>
      page > 3
        ? void response.writeHead(404).end()
        : { ...envelope(page), results: from(page * 10 - 10) };
    expect(await list(['page'], answer)).toEqual(ROWS);
  });

  it('from an operation that ignores the configured paging', async () => {
    expect(await list([], () => ({ results: from(0) }), RESULTS)).toEqual(from(0));
  });

  it.each([
    [{ type: 'string' }, []],
    [{ enum: [38, 40] }, []],
    [{ anyOf: [{ type: 'string' }, { type: 'null' }] }, []],
    [{ type: 'integer' }, [{ name: 'limit', in: 'query' }]],
  ])('and a filter named size (%j) is not the page size', async (schema, more) => {
    const parameters = [
      { name: 'size', in: 'query', schema },
      { name: 'offset', in: 'query' },
      ...more,
    ];
    const { call } = await connectorFor(
      { paths: { '/rows': { get: { operationId: 'list', parameters } } } },
      ({ url }) =>
        url.searchParams.has('size') ? [] : from(Number(url.searchParams.get('offset'))),
    );
    expect(await call('list')).toEqual(ROWS);
  });

  it.each([
    ['/orders/{id}/inspection', { id: 1, verdict: 'pass', results: [{ test: 'a' }] }],
    ['/orders/{id}/inspection', { verdict: 'pass', results: [{ test: 'a' }] }],
    ['/orders/{id}/inspection', { verdict: 'pass', results: [] }],
    ['/carts/{id}', { items: [{ sku: 'a' }], total: 40 }],
  ])('and the record at %s stays one under a setting: %j', async (path, record) => {
    const paths = { [path]: { get: { operationId: 'get' } } };
    const { call } = await connectorFor({ paths }, () => record, { paging: RESULTS });
    expect(await call('get', { id: 1 })).toEqual(record);
  });

  it('and a record that merely has an array and a total stays a record', async () => {
    const order = { id: 1, items: [{ sku: 'a' }], total: 500 };
    expect(await list([], () => order)).toEqual(order);
  });
});

describe('or the list is refused', () => {
  it.each<[string, string[], Answer]>([
    ['sent one page twice', ['offset'], () => ({ results: from(0) })],
    ['a row appeared on two pages', ['page'], (page = 1) => from(Math.max(0, page * 9 - 9))],
    ['reports 30 rows but sent 25', ['offset'], (at) => ({ results: from(at), total: 30 })],
    [
      'total changed from 25 to 35',
      ['offset'],
      (at) => ({ results: from(at), total: at ? 35 : 25 }),
    ],
    ['reports 25 rows but sent 10', [], () => ({ items: from(0), total: 25 })],
    ['it has more pages', [], () => ({ data: from(0), has_more: true })],
    ['reports 25 rows but sent 10', [], () => ({ data: from(0), count: 25 })],
    ['it has more pages', ['limit'], () => ({ data: from(0), totalPages: 3, page: 1 })],
    ['it has more pages', [], () => ({ data: from(0), paging: { next_page: 2 } })],
    [
      'reports 25 rows but sent 10',
      [],
      (_at, _request, response) => response.setHeader('X-Total-Count', 25) && from(0),
    ],
    ['header is not clear', ['offset'], () => ({ a: ['id'], b: ['int'], rows: [[1]] })],
    ['next page is not clear', ['cursor'], () => ({ data: from(0), resume: 'abc' })],
    [
      'next page is on another host',
      [],
      () => ({ items: from(0), next: 'http://127.0.0.1:1/rows' }),
    ],
    ['no clear array of rows', ['offset'], () => ({ note: 'busy' })],
    [
      'HTTP 500',
      ['offset'],
      (at, _request, response) => (at ? void response.writeHead(500).end() : from(0)),
    ],
  ])('%s', async (reason, parameters, answer) => {
    await expect(list(parameters, answer)).rejects.toThrow(reason);
  });
});

describe('a page', () => {
  it.each<[string, string[], Answer, object?]>([
    [
      'inside a wrapper',
      ['pageNum', 'pageSize'],
      (page) => ({ code: 0, data: { total: 25, list: from(page * 10 - 10) } }),
    ],
    [
      'of OData 2',
      [],
      (at) => ({ d: { results: from(at), __next: after(at) ? `?at=${after(at)}` : undefined } }),
    ],
    [
      'that starts after a key',
      ['starting_after'],
      (_at, { url }) => ({ data: from(Number(url.searchParams.get('starting_after') ?? -1) + 1) }),
    ],
    [
      'with a cursor that has a slash',
      ['cursor'],
      (_at, { url }) => {
        const at = Number(url.searchParams.get('cursor')?.slice(3) ?? 0);
        return { items: from(at), next: after(at) && `ab/${after(at)}` };
      },
    ],
    [
      'of OData, where only links are honoured',
      ['$skip', '$top'],
      (_at, { url }) => {
        const at = Number(url.searchParams.get('at'));
        return { value: from(at), '@odata.nextLink': after(at) && `?at=${after(at)}` };
      },
    ],
  ])('%s leads to every row', async (...[, parameters, answer, paging]) => {
    expect(await list(parameters, answer, paging)).toEqual(ROWS);
  });

  it('that comes with errors is not taken for whole', async () => {
    const answer: Answer = (at) => ({ items: from(at), errors: [{ code: 'shard_down' }] });
    await expect(list(['offset'], answer)).rejects.toThrow('a page came with errors');
  });

  it.each([
    ['offset', ['?limit=3&offset=0', '?limit=100&offset=2']],
    ['page', ['?limit=20&page=1', '?limit=20&page=2']],
  ])(
    'by %s is small where only the first rows are wanted, and no more is fetched than is read',
    async (name, expected) => {
      const parameters = [name, 'limit'].map((name) => ({ name, in: 'query' }));
      const { send, requests } = await connectorFor(
        { paths: { '/rows': { get: { operationId: 'list', parameters } } } },
        ({ url: { searchParams: query } }) => {
          const start = Number(query.get('offset') ?? (Number(query.get('page')) - 1) * 3);
          return { items: ROWS.slice(start, start + 3), total: 25, first: start === 0 };
        },
      );
      const reply = await send('list', {}, { first: 3 });
      const pages = reply.kind === 'list' ? reply.pages[Symbol.asyncIterator]() : undefined;
      await pages!.next();
      expect(requests).toHaveLength(1);
      await pages!.next();
      expect(requests.map(({ url }) => url.search)).toEqual(expected);
    },
  );

  it('is returned as it is where config says that there is no paging', async () => {
    const body = { results: from(0), total: 25 };
    const paths = { '/rows': { get: { operationId: 'list' } } };
    const { call } = await connectorFor({ paths }, () => body, {
      operations: { list: { paging: 'none' } },
    });
    expect(await call('list')).toEqual(body);
  });
});
