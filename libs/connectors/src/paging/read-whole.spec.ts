import { describe, expect, it } from '@jest/globals';
import { connectorFor } from '../../../../test/support/connector.js';
import type { Handler } from '../../../../test/support/http-server.js';

type Query = Record<string, string>;
type Row = { id?: number; sku?: string; amount?: number };
type Answer = (query: Query, rows: Row[], response: Parameters<Handler>[1]) => unknown;
type Declared = (string | object)[];

const rowsOf = (length: number): Row[] => Array.from({ length }, (_, id) => ({ id }));
const cut = (rows: Row[], start: unknown = 0, size: unknown = 20) =>
  rows.slice(Number(start), Number(start) + Math.min(Number(size), 50));
const page = (rows: Row[], index: number, size: unknown = 20) =>
  cut(rows, index * Math.min(Number(size), 50), size);
const following = (rows: Row[], start: unknown = 0) =>
  Number(start) + 50 < rows.length ? Number(start) + 50 : undefined;
const refuse = (response: Parameters<Handler>[1], status = 400) =>
  void response.writeHead(status).end();
const integer = (name: string, schema = {}) => ({ name, schema: { type: 'integer', ...schema } });

async function system(
  declared: Declared,
  answer: Answer,
  rows: Row[],
  schema?: object,
  paging?: object,
) {
  const parameters = declared.map((one) => ({
    in: 'query',
    ...(typeof one === 'string' ? { name: one } : one),
  }));
  const responses = schema && { 200: { content: { 'application/json': { schema } } } };
  return connectorFor(
    { paths: { '/rows': { get: { operationId: 'list', parameters, responses } } } },
    ({ url }, response) => answer(Object.fromEntries(url.searchParams), rows, response),
    { operations: { list: { paging } } },
  );
}

async function list(...given: Parameters<typeof system>) {
  return (await system(...given)).call('list');
}

const spring: Answer = ({ page: number = 0, size }, rows) => ({
  content: page(rows, Number(number), size),
  totalElements: rows.length,
  number: Number(number),
  first: Number(number) === 0,
  last: page(rows, Number(number) + 1, size).length === 0,
  sort: [],
});

/** RFC 7644: an index below 1 means 1, and `Resources` may be left out of a list without any. */
const scim: Answer = ({ startIndex, count }, rows) => {
  const start = Math.max(Number(startIndex ?? 1), 1);
  const found = cut(rows, start - 1, count);
  return {
    schemas: ['urn:ietf:params:scim:api:messages:2.0:ListResponse'],
    totalResults: rows.length,
    ...(rows.length > 0 && { startIndex: start, itemsPerPage: found.length, Resources: found }),
  };
};

/** Both ends count, and without them it gives `size` rows. */
const windowOf =
  (size: number, first = 0): Answer =>
  ({ from = first, to = first + size - 1 }, rows) =>
    rows.slice(Number(from) - first, Number(to) - first + 1).slice(0, size);

/** As PostgREST does: a total only on request, and for a POST no heed of `Range`. */
const ranged =
  (cap: number, { counts = true, heedsRange = true, unit = '' } = {}): Answer =>
  (_, rows, response) => {
    const { range = '', prefer } = response.req.headers;
    const start = Number((heedsRange && RegExp(`^${unit}=?(\\d+)-$`).exec(range)?.[1]) || 0);
    const found = rows.slice(start, start + cap);
    if (unit && start > 0 && found.length === 0) return refuse(response, 416);
    const span = found.length > 0 ? `${start}-${start + found.length - 1}` : '*';
    const total = counts && prefer === 'count=exact' ? rows.length : '*';
    return response.setHeader('content-range', `${unit} ${span}/${total}`) && found;
  };

const header = (name: string, schema = {}) => ({ name, in: 'header', schema });

/** Its position is in a header, and `answer` gets that as `at`. */
const byHeader =
  (name: string, answer: Answer): Answer =>
  (_, rows, response) =>
    answer({ at: response.req.headers[name] } as Query, rows, response);

const byToken = (taken: string, given: string): Answer =>
  byHeader(taken, ({ at = 't0' }, rows, response) => {
    const start = Number(at.slice(1));
    if (start + 37 < rows.length) response.setHeader(given, `t${start + 37}`);
    return cut(rows, start, 37);
  });

const worldBank: Answer = ({ page: number = 1, per_page = 50 }, rows) => {
  const size = Math.min(Number(per_page), 37);
  const found = page(rows, Number(number) - 1, size);
  const counts = { pages: Math.ceil(rows.length / size), per_page: `${size}`, total: rows.length };
  return [{ page: Number(number), ...counts, sourceid: '2' }, found.length > 0 ? found : null];
};

const ownTotal = (items: Row[]) => ({ items, total: items.length });

const STYLES: [string, Declared, Answer][] = [
  ['the World Bank', ['page', 'per_page'], worldBank],
  ['rows, then a total', ['offset'], (q, rows) => [cut(rows, q.offset), { total: rows.length }]],
  [
    'a page number in a header',
    [header('X-Page', { type: 'string' })],
    byHeader('x-page', ({ at = 1 }, rows) => page(rows, Number(at) - 1, 37)),
  ],
  [
    'an offset in a header',
    [{ ...header('X-Offset'), required: true }],
    byHeader('x-offset', ({ at }, rows) => cut(rows, at, 37)),
  ],
  ['Cosmos DB', [header('x-ms-continuation')], byToken('x-ms-continuation', 'x-ms-continuation')],
  ['a token in headers', [header('X-Page-Token')], byToken('x-page-token', 'x-next-page-token')],
  ['a bookmark in headers', [header('X-Bookmark')], byToken('x-bookmark', 'x-bookmark')],
  [
    'a total that stops at one page',
    ['offset', integer('limit', { maximum: 50 })],
    (q, rows) => ({ items: cut(rows, q.offset, 50), total: Math.min(rows.length, 50) }),
  ],
  ['page totals, by offset', ['offset', 'limit'], (q, rows) => ownTotal(cut(rows, q.offset, 50))],
  [
    'page totals, by number',
    ['page'],
    ({ page: number = 1 }, rows) => ownTotal(page(rows, Number(number) - 1, 37)),
  ],
  [
    'page totals, after a key',
    ['starting_after'],
    (q, rows) => ownTotal(cut(rows, Number(q.starting_after ?? -1) + 1, 37)),
  ],
  [
    'page totals, by cursor',
    ['cursor'],
    (q, rows) => ({ ...ownTotal(cut(rows, q.cursor, 50)), next_cursor: following(rows, q.cursor) }),
  ],
  [
    'page totals, with only a size',
    [integer('limit', { default: 17 })],
    ({ limit = 17 }, rows) => ownTotal(rows.slice(0, Number(limit))),
  ],
  ['Spring', ['page', 'size'], spring],
  [
    'Spring, with `pageable`',
    [{ name: 'pageable', required: true, schema: { properties: { page: {}, size: {} } } }],
    spring,
  ],
  ['pages from 0, bare', ['page', 'size'], (q, rows) => page(rows, Number(q.page ?? 0), q.size)],
  [
    'pages from 0, with the number required and none past the last',
    ['page'],
    (q, rows, response) =>
      !q.page || (q.page !== '0' && Number(q.page) * 20 >= rows.length)
        ? refuse(response, q.page ? 404 : 400)
        : { items: page(rows, Number(q.page)), total: rows.length },
  ],
  [
    'pages from 1, where 0 is allowed',
    [integer('page', { minimum: 0 })],
    (q, rows) => page(rows, Math.max(Number(q.page ?? 1), 1) - 1),
  ],
  [
    'ERPNext',
    ['limit_start', 'limit_page_length'],
    (q, rows) => ({ data: cut(rows, q.limit_start, q.limit_page_length) }),
  ],
  [
    'PageHelper',
    ['pageNum', 'pageSize'],
    ({ pageNum = 1, pageSize }, rows) => ({
      code: 200,
      msg: 'ok',
      data: {
        list: page(rows, Number(pageNum) - 1, pageSize),
        total: rows.length,
        navigatepageNums: [1, 2],
      },
    }),
  ],
  [
    'Salesforce',
    [],
    ({ at }, rows) => ({
      totalSize: rows.length,
      done: !following(rows, at),
      nextRecordsUrl: following(rows, at) && `/api/rows?at=${following(rows, at)}`,
      records: cut(rows, at, 50),
    }),
  ],
  [
    'Gitea',
    ['page', 'limit'],
    ({ page: number = 1, limit }, rows, response) =>
      response.setHeader('x-total-count', rows.length) && page(rows, Number(number) - 1, limit),
  ],
  [
    'Jira',
    ['startAt', 'maxResults'],
    (q, rows) => ({ expand: 'names', total: rows.length, issues: cut(rows, q.startAt, 50) }),
  ],
  [
    'HubSpot',
    ['after', 'limit'],
    ({ after }, rows) => ({
      results: cut(rows, after, 50),
      paging: following(rows, after) ? { next: { after: `${following(rows, after)}` } } : {},
    }),
  ],
  [
    'NetSuite, whose offsets are whole pages',
    ['offset', integer('limit', { maximum: 50 })],
    ({ offset, limit }, rows, response) =>
      Number(offset) % Number(limit)
        ? refuse(response)
        : { links: [], items: cut(rows, offset, limit), hasMore: !!following(rows, offset) },
  ],
  [
    'Airtable, whose offset is a cursor',
    [{ name: 'offset', schema: { type: 'string' } }],
    ({ offset = 'itr0' }, rows) => {
      const next = following(rows, offset.slice(3));
      return { records: cut(rows, offset.slice(3), 50), offset: next && `itr${next}` };
    },
  ],
  [
    'a cursor in a header',
    ['cursor'],
    ({ cursor }, rows, response) =>
      response.setHeader('x-next-cursor', following(rows, cursor) ?? '') && cut(rows, cursor, 50),
  ],
  [
    'a size and no position',
    [integer('limit', { default: 20 })],
    ({ limit = 20 }, rows) => rows.slice(0, Number(limit)),
  ],
  [
    'a size with a limit that is not declared',
    ['limit'],
    ({ limit = 20 }, rows, response) =>
      Number(limit) > 1000 ? refuse(response) : rows.slice(0, Number(limit)),
  ],
  [
    'a size that goes back to its default when it is too large',
    ['limit'],
    ({ limit = 20 }, rows) => rows.slice(0, Number(limit) > 1000 ? 20 : Number(limit)),
  ],
  ['SCIM', [integer('startIndex'), integer('count')], scim],
  ['SCIM, with no parameters declared', [], scim],
  ['offsets from 1', ['offset'], (q, rows) => cut(rows, Math.max(Number(q.offset) - 1, 0))],
  [
    'offsets from 1, with nothing at 0',
    ['startRow'],
    (q, rows) => cut(rows, Number(q.startRow) - 1),
  ],
  [
    'offsets from 1, where 0 is refused',
    ['start', 'limit'],
    ({ start }, rows, response) =>
      start === '0' ? refuse(response) : cut(rows, Number(start) - 1),
  ],
  [
    'ThreatConnect',
    ['resultStart', 'resultLimit'],
    (q, rows) => cut(rows, q.resultStart, q.resultLimit),
  ],
  [
    'Magento',
    ['searchCriteria[currentPage]', 'searchCriteria[pageSize]'],
    (q, rows) => ({
      items: page(rows, Number(q['searchCriteria[currentPage]'] ?? 1) - 1),
      search_criteria: {},
      total_count: rows.length,
    }),
  ],
  [
    'Marketo, whose token never ends',
    ['nextPageToken'],
    ({ nextPageToken: at = 0 }, rows) => ({
      result: cut(rows, at, 50),
      nextPageToken: `${Number(at) + 50}`,
      moreResult: !!following(rows, at),
    }),
  ],
  [
    'Chargebee',
    [{ name: 'offset', schema: { type: 'string' } }],
    ({ offset = '[0]' }, rows) => {
      const next = following(rows, offset.slice(1, -1));
      return { list: cut(rows, offset.slice(1, -1), 50), next_offset: next && `[${next}]` };
    },
  ],
  ['PostgREST', [], ranged(37)],
  ['PostgREST, with no cap and no ranges', [], ranged(Infinity, { heedsRange: false })],
  ['ranges that are never counted', [], ranged(37, { counts: false, unit: 'items' })],
  [
    'Go, with null for no rows',
    ['offset'],
    (q, rows) => ({ items: cut(rows, q.offset).length > 0 ? cut(rows, q.offset) : null }),
  ],
];

describe.each([0, 1, 7, 250])('a list of %d rows is whole', (length) => {
  it.each(STYLES)('in the style of %s', async (_style, parameters, answer) => {
    const rows = await list(parameters, answer, rowsOf(length));
    expect(rows).toEqual(rowsOf(length));
  });

  it('with STARTPOSITION in its query', async () => {
    const answer: Answer = ({ query = '' }, rows) => {
      const [, start = 1, size] = /STARTPOSITION (\d+) MAXRESULTS (\d+)/.exec(query) ?? [];
      const Invoice = cut(rows, Number(start) - 1, size);
      const counts = {
        startPosition: start,
        maxResults: Invoice.length,
        totalCount: Invoice.length,
      };
      return { QueryResponse: Invoice.length > 0 ? { Invoice, ...counts } : {}, time: 'now' };
    };
    const { call } = await system(['query'], answer, rowsOf(length));
    expect(await call('list', { query: 'select * from Invoice' })).toEqual(rowsOf(length));
  });

  it.each([false, true])('with StartRow and Limit in a body, nested: %s', async (isNested) => {
    const fields = { properties: { FormId: {}, StartRow: {}, Limit: {} }, required: ['Limit'] };
    const schema = isNested ? { properties: { data: fields } } : fields;
    const post = {
      operationId: 'list',
      requestBody: { content: { 'application/json': { schema } } },
    };
    const { call } = await connectorFor(
      { paths: { '/query': { post } } },
      ({ body }) => {
        const { FormId, StartRow, Limit } = isNested ? JSON.parse(body).data : JSON.parse(body);
        return FormId && cut(rowsOf(length), StartRow, Limit).map(({ id }) => [id]);
      },
      { operations: { list: { effect: 'read' } } },
    );
    const rows = await call('list', isNested ? { data: { FormId: 'PO' } } : { FormId: 'PO' });
    expect(rows).toEqual(rowsOf(length).map(({ id }) => [id]));
  });
});

describe('a list that may be short is refused, with the setting to add', () => {
  it.each<[string, Declared, Answer]>([
    ['a declared maximum', [integer('limit', { maximum: 30 })], (q, rows) => cut(rows, 0, q.limit)],
    ['a silent cap', ['limit'], (q, rows) => cut(rows, 0, q.limit)],
    [
      'a small silent cap',
      ['limit'],
      (q, rows) => rows.slice(0, Math.min(Number(q.limit ?? 20), 30)),
    ],
    ['a usual cap, and no parameter', [], (_, rows) => rows.slice(0, 100)],
    ['an odd number of rows from 0', ['from', 'to'], windowOf(37)],
    ['an odd number of rows from 1', [integer('from'), integer('to')], windowOf(37, 1)],
    ['a lone start', [integer('from')], (q, rows) => cut(rows, q.from, 37)],
    ['odd pages', ['pg'], ({ pg = 0 }, rows) => page(rows, Number(pg), 37)],
    [
      'odd pages after a key',
      ['since_id'],
      (q, rows) => cut(rows, Number(q.since_id ?? -1) + 1, 37),
    ],
    [
      'the latest rows, oldest first',
      ['fromId'],
      ({ fromId = 213 }, rows) => cut(rows, fromId, 37),
    ],
    ['a range that is counted, and cannot be moved', [], ranged(37, { heedsRange: false })],
    ['a range of an unknown whole', [], ranged(37, { heedsRange: false, counts: false })],
    ['a total before the rows', [], worldBank],
    ['a number of pages before the rows', [], (_, rows) => [{ pages: 7 }, cut(rows, 0, 37)]],
    ['page totals and a silent cap', ['limit'], (q, rows) => ownTotal(cut(rows, 0, q.limit))],
    [
      'page totals and a key',
      ['since_id'],
      (q, rows) => ownTotal(cut(rows, Number(q.since_id ?? -1) + 1, 37)),
    ],
    ...Object.entries({
      'a total beside other fields': { region: 'EU', totalSetSize: '250' },
      'a total two groups down': { meta: { pagination: { total: 250 } } },
      'a number of pages': { region: 'EU', totalPages: 7 },
      'a token of some kind': { next_set_token: 'b' },
      'a flag beside an id': { id: 'request', has_more: 1 },
      'a link beside an id': { id: 'bundle', link: [{ relation: 'next', url: '?at=37' }] },
    }).map(([sign, fields]): [string, Declared, Answer] => [
      sign,
      [],
      (_, rows) => ({ ...fields, data: cut(rows, 0, 37) }),
    ]),
    ['rows by key', [], (_, rows) => ({ rates: { ...cut(rows, 0, 37) }, next_cursor: 'b' })],
    ['a header that is ignored', [header('X-Page')], (_, rows) => cut(rows)],
    [
      'an unknown header, with no page after its second',
      [header('X-Pg', { type: 'string' })],
      byHeader('x-pg', ({ at = 0 }, rows, response) =>
        Number(at) > 1 ? refuse(response, 404) : page(rows, Number(at), 37),
      ),
    ],
    ['a token under another name', [header('X-Bookmark')], byToken('x-bookmark', 'x-next')],
    [
      'HTTP 206',
      [],
      (_, rows, response) => Object.assign(response, { statusCode: 206 }) && cut(rows, 0, 37),
    ],
    [
      'a text with a next link',
      [],
      (_, __, response) =>
        response.setHeader('content-type', 'text/csv').setHeader('link', '<?at=1>; rel="next"') &&
        'id\n0',
    ],
    ['a flag as text', [], (_, rows) => ({ data: cut(rows, 0, 7), hasNext: 'true' })],
    ['a size that is ignored', [integer('limit', { default: 17 })], (_, rows) => cut(rows, 0, 17)],
    ['an unknown parameter', ['from_row'], (_, rows) => cut(rows)],
    ['a described one', [{ name: 'seite', description: 'Which page' }], (_, rows) => cut(rows)],
    ['an unknown continuation', [], (_, rows) => ({ things: cut(rows, 0, 7), resumeKey: 'k' })],
    ['a flag', [], (_, rows) => ({ region: 'EU', things: cut(rows, 0, 7), truncated: true })],
    ['an unknown total', [], (_, rows) => ({ body: { things: cut(rows), matchCount: 250 } })],
    ['a total among other fields', [], (_, rows) => ({ code: 0, rows: cut(rows), total: 250 })],
    [
      'a last key',
      [],
      (_, rows) => ({ Items: cut(rows, 0, 7), LastEvaluatedKey: { id: { N: 7 } } }),
    ],
    ['a transfer limit', [], (_, rows) => ({ features: cut(rows), exceededTransferLimit: true })],
    [
      'a total in an object',
      [],
      (_, rows) => ({ hits: { total: { value: 250, relation: 'eq' }, hits: cut(rows) } }),
    ],
    [
      'a connection',
      [],
      (_, rows) => ({ data: { all: { edges: cut(rows), pageInfo: { hasNextPage: true } } } }),
    ],
    [
      'one more page',
      [],
      (_, rows) => ({ bills: cut(rows), page_context: { has_more_page: true } }),
    ],
    [
      'a nested flag',
      [],
      (_, rows) => ({ data: cut(rows), extra: { more_items_in_collection: true } }),
    ],
    ['a cursor called offset', [], (_, rows) => ({ records: cut(rows), offset: 'itrA/recB' })],
    ['rows that remain', [], (_, rows) => ({ data: cut(rows), numremaining: 230 })],
    ['a number of hits', [], (_, rows) => ({ hits: cut(rows), nbHits: 250, query: '' })],
    ['a window', ['_start', '_end'], (_, rows) => cut(rows)],
    ['a first and a most', ['first', 'max'], (_, rows) => cut(rows)],
    ['one-letter parameters', ['p', 'ps'], (_, rows) => cut(rows)],
    ['a highest id', ['max_id'], (_, rows) => cut(rows)],
    ...[
      ['x-pagination', '{"TotalCount": 250}'],
      ['next-range', 'id ]49..'],
      ['x-has-more', 'true'],
      ['opc-next-page', 'b'],
      ['x-result-count', '250'],
    ].map(([name = '', value = '']): [string, Declared, Answer] => [
      `the header ${name}`,
      [],
      (_, rows, response) => response.setHeader(name, value) && cut(rows, 0, 37),
    ]),
    ['a full page', [], (_, rows) => ({ items: cut(rows), pageNum: 1, pageSize: 20 })],
  ])('%s', async (_sign, parameters, answer) => {
    await expect(list(parameters, answer, rowsOf(250))).rejects.toThrow('Set `paging`');
  });
});

describe.each([0, 1])('an offset that counts pages from %d', (first) => {
  const inPagesOf =
    (size: number): Answer =>
    ({ offset }, rows) =>
      page(rows, Math.max(Number(offset) - first, 0), size);

  it.each([2, 3, 37, 50])('of %d rows is refused, with a setting that works', async (size) => {
    const read = (paging?: object) =>
      list(['offset', 'limit'], inPagesOf(size), rowsOf(size * 3), undefined, paging);
    await expect(read()).rejects.toThrow(`{ style: page, page: offset, first: ${first} }`);
    expect(await read({ style: 'page', page: 'offset', first })).toEqual(rowsOf(size * 3));
  });

  it('is no fault in a list of one page', async () => {
    expect(await list(['offset', 'limit'], inPagesOf(37), rowsOf(23))).toEqual(rowsOf(23));
  });
});

describe('an honest answer is left alone', () => {
  it.each<[string, Declared, number, object, number]>([
    ['a few rows', ['offset'], 7, {}, 1],
    ['fewer rows than were asked for', ['offset', 'limit'], 37, {}, 1],
    ['a larger page size', ['offset'], 50, { limit: 100 }, 1],
    ['a larger maximum', ['offset', integer('limit', { maximum: 500 })], 50, {}, 1],
    ['no next page', ['offset'], 50, { has_more: false }, 1],
    ['nothing to move', [], 100, {}, 1],
    ['a full page by offset', ['offset', 'limit'], 100, {}, 2],
    ['a full page, and no other', [integer('page', { default: 1 })], 50, {}, 2],
    ['a full page, and a position that is ignored', ['skip'], 50, {}, 2],
    ['a full page of a size', ['limit'], 100, {}, 2],
  ])('a true total with %s', async (_what, parameters, total, fields, reads) => {
    const answer: Answer = ({ offset = 0, page: number = 1, limit }, rows, response) =>
      Number(number) > 1
        ? refuse(response, 404)
        : { items: rows.slice(Number(offset)).slice(0, Number(limit ?? total)), total, ...fields };
    const { call, requests } = await system(parameters, answer, rowsOf(total));
    expect(await call('list')).toEqual(rowsOf(total));
    expect(requests).toHaveLength(reads);
  });

  const days = rowsOf(30).map((row) => ({ ...row, amount: 10 }));
  it.each<[string, Declared, unknown]>([
    ['a round number of rows', ['discontinued', 'utc_offset', 'landing_page'], rowsOf(150)],
    ['a page below a declared default', [integer('limit', { default: 40 })], rowsOf(30)],
    ['a calendar', [], { zone: 'Asia/Tokyo', offset: '+09:00', remaining_days: 3, days }],
    ['a dashboard', [], { year: 2026, total_count: 900, top_customers: rowsOf(10) }],
    ['a profile', [], { name: 'Eva', resume_url: 'cv', pages: 3, next: 'May', roles: ['a'] }],
    ['a few rows beside an unknown parameter', ['since_id'], rowsOf(7)],
    ['a row and a gap', [], [{ sku: 'a', total: 0 }, null]],
    ['an order and its lines', [], [{ id: 1, total: 900 }, rowsOf(12)]],
    ['an invoice with pages', [], { id: 1, pages: 3, lines: rowsOf(12) }],
    ['an order with tax', [], { status: 'open', total: 900, items: rowsOf(12) }],
    ['a report with a sum', [], { currency: 'EUR', total: 300, rows: days, next_run: 'May' }],
    ['an order without an id', [], { number: 'PO1', status: 'open', total: 900, items: rowsOf(2) }],
  ])('%s', async (_what, parameters, body) => {
    expect(await list(parameters, () => body, [])).toEqual(body);
  });

  const priced = rowsOf(20).map(({ id = 0 }) => ({ id, amount: id + 1 }));
  it.each<[string, Declared, Answer]>([
    [
      'amounts from and to',
      ['from', 'to'],
      ({ from = 0, to = Infinity }, rows) =>
        rows.filter(({ amount = 0 }) => amount >= Number(from) && amount <= Number(to)),
    ],
    [
      'dates from and to',
      ['from', 'to'],
      (q, rows, response) => (q.from ? refuse(response, 500) : rows),
    ],
    ['a window with room', ['from', 'to'], windowOf(37)],
    ['one page', ['pg'], ({ pg = 0 }, rows) => page(rows, Number(pg), 37)],
    [
      'nothing after the last key',
      ['since_id'],
      (q, rows) => cut(rows, Number(q.since_id ?? -1) + 1, 37),
    ],
  ])('a round list with %s', async (_what, parameters, answer) => {
    expect(await list(parameters, answer, priced)).toEqual(priced);
  });

  it.each<[string, Declared, Answer, number]>([
    ['a range', [], ranged(1000), 2],
    ['declared dates', [{ name: 'from', schema: { format: 'date' } }], (_, rows) => rows, 1],
  ])('%s at little cost', async (_what, parameters, answer, reads) => {
    const { call, requests } = await system(parameters, answer, rowsOf(20));
    expect(await call('list')).toEqual(rowsOf(20));
    expect(requests).toHaveLength(reads);
  });

  it('a window that code chose, unless the system cuts it', async () => {
    const { call } = await system(['from', 'to'], windowOf(120), rowsOf(250));
    expect(await call('list', { from: 100, to: 199 })).toEqual(rowsOf(200).slice(100));
    await expect(call('list', { from: 0, to: 199 })).rejects.toThrow('`from` leads to others');
  });

  it('a usual number of rows that code named', async () => {
    const { call } = await system(['n'], (q, rows) => rows.slice(0, Number(q.n)), rowsOf(250));
    expect(await call('list', { n: 100 })).toEqual(rowsOf(100));
  });

  it('as many rows as code asked for', async () => {
    const { call } = await system(['limit'], (q, rows) => cut(rows, 0, q.limit), rowsOf(250));
    expect(await call('list', { limit: 20 })).toEqual(rowsOf(20));
  });

  it.each<[unknown, object?]>([
    ['null', { type: 'array' }],
    [{ items: null }, { properties: { items: { type: 'array' } } }],
    [{ success: true, message: 'Done', data: null }, { properties: { data: { type: 'array' } } }],
    [{ orders: null, total: 0 }],
  ])('%j is no rows', async (...[body, schema]) => {
    expect(await list([], () => body, [], schema)).toEqual([]);
  });
});

describe('a setting', () => {
  it('of the size spares a shorter page the check of its total', async () => {
    const paging = { style: 'offset', size: 1000 };
    const answer: Answer = (_, rows) => ownTotal(rows);
    const { call, requests } = await system(
      ['offset', 'limit'],
      answer,
      rowsOf(60),
      undefined,
      paging,
    );
    expect(await call('list')).toEqual(rowsOf(60));
    expect(requests).toHaveLength(1);
  });

  it.each([0, 1])('pages a window whose first row is %d', async (first) => {
    const paging = { style: 'offset', offset: 'from', end: 'to', first };
    const rows = await list(['from', 'to'], windowOf(37, first), rowsOf(250), undefined, paging);
    expect(rows).toEqual(rowsOf(250));
  });

  it.each([[[]], [['limit']]])(
    'declares a cap that nothing shows, beside %j',
    async (parameters) => {
      const read = (length: number) =>
        list(parameters, (_, rows) => rows.slice(0, 137), rowsOf(length), undefined, {
          style: 'capped',
          size: 137,
        });
      expect(await read(100)).toEqual(rowsOf(100));
      await expect(read(250)).rejects.toThrow('the most that it sends');
    },
  );

  it('or a description that has links makes a page without one the last', async () => {
    const answer: Answer = (_, value) => ({ value });
    const schema = { properties: { value: { type: 'array' }, nextLink: {} } };
    expect(await list([], answer, rowsOf(100), schema)).toEqual(rowsOf(100));
    expect(await list([], answer, rowsOf(100), undefined, { style: 'link' })).toEqual(rowsOf(100));
  });
});

describe('a failure under HTTP 200', () => {
  it('may be an empty answer where a page was promised', async () => {
    const answer: Answer = ({ cursor }, rows) =>
      cursor ? '' : { data: cut(rows), has_more: true, next_cursor: 'b' };
    await expect(list(['cursor'], answer, rowsOf(250))).rejects.toThrow('sent nothing');
  });

  it.each(
    [
      { success: false, data: [] },
      { code: 50012, data: [] },
      { status: 'fail', data: null },
      { error: { message: 'busy' }, data: [] },
      { message: 'Session expired', data: null },
      [[{ Result: { ResponseStatus: { IsSuccess: false } } }]],
    ].map((failure) => [failure]),
  )('on a later page does not end the list: %j', async (failure) => {
    const answer: Answer = ({ offset }, rows) =>
      Number(offset) ? failure : { code: 20000, data: cut(rows) };
    await expect(list(['offset'], answer, rowsOf(250))).rejects.toThrow('would be wrong');
  });

  it.each([
    [{ message: 'Rate limit exceeded', data: [] }],
    [{ hasError: true, data: [] }],
    [{ success: 0, data: [] }],
    [{ meta: { code: 500 }, data: [] }],
    [{ timed_out: true, data: [{ id: 20 }] }],
    [[{ errorCode: 'BUSY', message: 'Wait' }]],
    ['%PDF'],
  ])('on a numbered page does not either: %j', async (failure) => {
    const answer: Answer = ({ page: number }, rows, response) => {
      if (number !== '2') return { success: 1, data: number === '1' ? cut(rows) : [] };
      if (failure === '%PDF') response.setHeader('content-type', 'application/pdf');
      return failure;
    };
    const read = list([integer('page', { default: 1 })], answer, rowsOf(250));
    await expect(read).rejects.toThrow(/came with errors|with a file/);
  });

  it.each<[string, string, object?]>([
    ['a sign-in page', '<html><form><input type="password"></form></html>'],
    ['a sign-in page', '<!DOCTYPE html><title>Sign in to your account</title>'],
    ['a web page', '<html>Down for maintenance</html>', { type: 'object' }],
  ])('is %s', async (...[what, html, schema]) => {
    const answer: Answer = (_, __, response) =>
      response.setHeader('content-type', 'text/html') && html;
    await expect(list([], answer, [], schema)).rejects.toThrow(what);
  });
});

describe.each<[string, (rows: Row[]) => unknown]>([
  ['deleted', (rows) => rows.splice(3, 1)],
  ['deleted while another is added', (rows) => rows.splice(3, 1) && rows.push({ sku: 'new' })],
])('a row that is %s between two pages is noticed', (_change, change) => {
  const byLink: Answer = ({ offset }, rows, response) => {
    const next = following(rows, offset);
    if (next) response.setHeader('link', `<?offset=${next}>; rel="next"`);
    return cut(rows, offset, 50);
  };
  it.each<[string, Declared, Answer]>([
    ['by offset', ['offset'], (q, rows) => cut(rows, q.offset)],
    [
      'by offset, with a total',
      ['offset'],
      (q, rows) => ({ items: cut(rows, q.offset), total: 250 }),
    ],
    ['by $skip', ['$skip'], (q, rows) => ({ value: cut(rows, q.$skip) })],
    ['by number', [integer('page', { default: 1 })], (q, rows) => page(rows, Number(q.page) - 1)],
    ['by a link that counts', [], byLink],
  ])('%s', async (_style, parameters, answer) => {
    let requests = 0;
    const changing: Answer = (query, rows, response) => {
      if (++requests === 2) change(rows);
      return answer(query, rows, response);
    };
    const keyless = rowsOf(250).map(({ id }) => ({ sku: `s${id}` }));
    await expect(list(parameters, changing, keyless)).rejects.toThrow('rows moved');
  });
});
