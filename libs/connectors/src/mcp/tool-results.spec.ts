import type { ServerResponse } from 'node:http';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { connect } from '../../../../test/support/connector.js';
import { serve } from '../../../../test/support/http-server.js';

type Args = { n: number; cursor?: string; offset?: number; limit?: number };

const rowsOf = (length: number) => Array.from({ length }, (_, id) => ({ id }));
const blocks = (...items: unknown[]) => ({
  content: items.map((item) => ({
    type: 'text',
    text: typeof item === 'string' ? item : JSON.stringify(item),
  })),
});
const structured = (structuredContent: object) => ({ content: [], structuredContent });
const wrapping = (result: object) => ({ type: 'object', properties: { result } });

function pageOf({ n, cursor = '0' }: Args) {
  const end = Number(cursor) + 100;
  const items = rowsOf(n).slice(Number(cursor), end);
  return { items, nextCursor: end < n ? String(end) : undefined };
}

const cursor = { cursor: { type: 'string' } };
const limit = { limit: { type: 'integer', default: 20 } };
/** Each tool's answer, its other parameters and its output schema, as the Python SDK sends them. */
const TOOLS: Record<string, [(args: Args) => object, object?, object?]> = {
  wrapped: [({ n }) => structured({ result: rowsOf(n) }), {}, wrapping({ type: 'array' })],
  open_orders: [({ n }) => blocks(...rowsOf(n))],
  list_as_json: [({ n }) => blocks(rowsOf(n))],
  configured: [({ n }) => blocks(...rowsOf(n))],
  cursor_in_data: [(args) => structured(pageOf(args)), cursor],
  cursor_in_text: [(args) => blocks(pageOf(args)), cursor],
  cursor_in_result: [
    (args) => ({ ...blocks(...pageOf(args).items), nextCursor: pageOf(args).nextCursor }),
    cursor,
  ],
  orders_by_offset: [
    ({ n, offset = 0 }) => blocks(...rowsOf(n).slice(offset, offset + 50)),
    { offset: { type: 'integer' } },
  ],
  list_limited: [({ n, limit = 20 }) => blocks(...rowsOf(n).slice(0, limit)), limit],
  no_way_on: [(args) => structured(pageOf(args))],
  get_order: [({ n }) => blocks({ id: n })],
  list_codes: [({ n }) => blocks(...rowsOf(n).map(({ id }) => `A-${id}`))],
  list_paged_codes: [
    ({ n, offset = 0 }) =>
      blocks(
        ...rowsOf(n)
          .map(({ id }) => `A-${id}`)
          .slice(offset, offset + 50),
      ),
    { offset: { type: 'integer' } },
  ],
  search_notes: [() => blocks('No notes were found.')],
  count: [({ n }) => structured({ result: n }), {}, wrapping({ type: 'integer' })],
  verdict: [() => structured({ result: 'pass' }), {}, { ...wrapping({}), title: 'Verdict' }],
  read_lines: [() => blocks('a line'), { offset: { type: 'integer' }, ...limit }],
};

/** Speaks only the transport of 2024, and wants a token on every request. */
async function serveSse({ endpoint = '/messages' } = {}) {
  const streams: ServerResponse[] = [];
  const tools = Object.entries(TOOLS).map(([name, [, properties, outputSchema]]) => ({
    name,
    outputSchema,
    inputSchema: { type: 'object', properties: { n: { type: 'integer' }, ...properties } },
  }));
  const { url, requests } = await serve(({ url, method, headers, body }, response) => {
    if (headers.authorization !== 'Bearer the-own-token') return void response.writeHead(401).end();
    if (method === 'GET') {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      return void response.write(
        `event: endpoint\ndata: ${endpoint}?s=${streams.push(response) - 1}\n\n`,
      );
    }
    if (url.pathname === '/sse') return void response.writeHead(405).end();
    const stream = streams[Number(url.searchParams.get('s'))]!;
    if (stream.writableEnded) return void response.writeHead(404).end();

    const { id, method: asked, params } = JSON.parse(body);
    response.writeHead(202).end('Accepted');
    if (params?.arguments?.n === -1) return void stream.end();
    const results: Record<string, () => object> = {
      initialize: () => ({
        protocolVersion: '2024-11-05',
        capabilities: { tools: {} },
        serverInfo: { name: 'old', version: '1' },
      }),
      'tools/list': () => ({ tools }),
      'tools/call': () => TOOLS[params.name]![0](params.arguments),
    };
    const answer = { jsonrpc: '2.0', id, result: results[asked]?.() ?? {} };
    if (id !== undefined) stream.write(`event: message\ndata: ${JSON.stringify(answer)}\n\n`);
  });
  const reads = Object.fromEntries(tools.map(({ name }) => [name, { effect: 'read' }]));
  const connected = await connect({
    mcp: { url: `${url}/sse` },
    auth: { type: 'bearer', token: 'the-own-token' },
    operations: { ...reads, configured: { list: true }, get_order: {} },
  });
  return { ...connected, requests };
}

describe('a tool', () => {
  let server: Awaited<ReturnType<typeof serveSse>>;
  beforeAll(async () => {
    server = await serveSse();
  });

  it.each(Object.keys(TOOLS).slice(0, 9))('%s gives a whole list of any length', async (name) => {
    for (const n of [0, 1, 2, 250]) expect(await server.call(name, { n })).toEqual(rowsOf(n));
  });

  it('that names a cursor, but takes none, is refused', async () => {
    await expect(server.call('no_way_on', { n: 250 })).rejects.toThrow('Set `paging`');
    expect(await server.call('no_way_on', { n: 2 })).toEqual({ items: rowsOf(2) });
  });

  it.each([
    ['get_order', { id: 1 }],
    ['count', 1],
    ['verdict', { result: 'pass' }],
    ['search_notes', 'No notes were found.'],
    ['read_lines', 'a line'],
  ])('%s gives no list', async (name, value) => {
    expect(await server.send(name, { n: 1 })).toEqual({ kind: expect.any(String), value });
  });

  it('gives a list of texts as text, which a mask cannot judge', async () => {
    expect(await server.send('list_codes', { n: 1 })).toMatchObject({
      kind: 'text',
      parts: ['A-0'],
    });
    expect(await server.send('list_paged_codes', { n: 120 })).toHaveProperty('parts.length', 120);
  });
});

describe('over SSE', () => {
  it('a write whose stream ends is sent once and is in doubt, and the next has a new stream', async () => {
    const { call, requests } = await serveSse();
    await expect(call('get_order', { n: -1 })).rejects.toHaveProperty('facts.mayHaveActed', true);
    expect(await call('get_order', { n: 4 })).toEqual({ id: 4 });
    expect(requests.filter(({ body }) => body.includes('tools/call'))).toHaveLength(2);
  });

  it('credentials are not posted to another origin', async () => {
    const elsewhere = await serve(() => ({}));
    await expect(serveSse({ endpoint: elsewhere.url })).rejects.toThrow('another host');
    expect(elsewhere.requests).toEqual([]);
  });
});
