import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { type JsonObject, parseJson } from '@bx/contract';
import { descendantsOf, procField } from '@bx/sandbox';
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  createMcpHandler,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import { connect } from '../../../../test/support/connector.js';
import { eventually } from '../../../../test/support/eventually.js';
import { type Received, serve } from '../../../../test/support/http-server.js';
import { REFERENCE_SERVER, serveMcp } from '../../../../test/support/mcp-server.js';
import { scratchDir } from '../../../../test/support/scratch.js';

describe('the reference server', () => {
  let server: Awaited<ReturnType<typeof connect>>;

  beforeAll(async () => {
    const env = { OWN_KEY: 'its-own-secret', MODE: { value: 'production', secret: false } };
    const operations = { get_sum: { effect: 'read', name: 'add' } };
    server = await connect({ mcp: { ...REFERENCE_SERVER, env }, operations, hide: ['toggle_*'] });
  });

  it('offers every tool as a write, whatever it hints, unless the config says otherwise', () => {
    const { operations, skipped } = server.connector;
    expect(operations.filter(({ effect }) => effect === 'read').map(({ name }) => name)).toEqual([
      'erp.add',
    ]);
    expect(server.operationOf('toggle_simulated_logging')).toBeUndefined();
    expect(server.operationOf('get_structured_content').returns.paths).toContain('humidity');
    expect(skipped).toEqual(['erp: the tool simulate-research-query: it runs only as a task']);
  });

  it('answers with data, prose and files', async () => {
    expect(await server.send('get_structured_content', { location: 'Chicago' })).toEqual({
      kind: 'value',
      value: { temperature: 36, conditions: 'Light rain / drizzle', humidity: 82 },
    });
    expect(await server.send('add', { a: 2, b: 3 })).toEqual({
      kind: 'text',
      value: 'The sum of 2 and 3 is 5.',
    });
    expect(await server.send('get_tiny_image')).toMatchObject({
      kind: 'file',
      parts: [expect.any(String), { $file: { name: 'image-2.png' } }, expect.any(String)],
    });
  });

  it("gets none of the proxy's secrets, and cannot show its own", async () => {
    const env = (await server.call('get_env')) as JsonObject;
    expect(env).toMatchObject({ OWN_KEY: '[credential]', MODE: 'production' });
    expect(
      Object.keys(env).filter(
        (name) => !/^(PATH|HOME|LANG|TZ|TMPDIR|PWD|PYTHONUSERBASE)$/.test(name),
      ),
    ).toEqual(['OWN_KEY', 'MODE']);
  });

  it.each([
    [{ location: 'Paris' }, 'location must be equal to one of the allowed values: ["New York"'],
    [{ locaton: 'Chicago' }, 'Did you mean "location"?'],
    [{}, 'location is required.'],
  ])('is not sent the arguments %j', async (args, problem) => {
    await expect(server.call('get_structured_content', args)).rejects.toThrow(problem);
  });
});

describe('an unruly server', () => {
  async function unruly(mcp = {}, settings = {}) {
    const cwd = scratchDir();
    const args = [join(PACKAGE_ROOT, 'test/support/unruly-mcp-server.js')];
    const server = await connect({
      mcp: { command: process.execPath, args, cwd, ...mcp },
      ...settings,
    });
    return {
      ...server,
      calls: () => readFileSync(join(cwd, 'calls.log'), 'utf8').trim().split('\n'),
    };
  }

  it('gets and gives every digit, under its own names', async () => {
    const { call, connector } = await unruly();
    const args = parseJson('{"order_id":9007199254740993,"total":12.50}') as JsonObject;
    expect(JSON.stringify(await call('mirror', args))).toBe(
      '{"order-id":9007199254740993,"total":12.50}',
    );
    expect(await call('mirror', { total: null })).toEqual({});
    expect(connector.skipped).toEqual([
      'erp: the tool Fail: another tool would also be named fail',
    ]);
  });

  it('is started again after it dies, and the write is left in doubt', async () => {
    const { call, calls } = await unruly();
    await expect(call('crash')).rejects.toMatchObject({
      message: 'The erp system is unavailable: its process ended with code 3',
      facts: { mayHaveActed: true },
    });
    await call('pid');
    expect(calls()).toEqual(['crash', 'pid']);
  });

  it('has a read retried, if its hints are trusted', async () => {
    const { call, calls } = await unruly({ trustReadOnlyHints: true }, { retries: 1 });
    await expect(call('crash')).rejects.toThrow('code 3');
    expect(calls()).toEqual(['crash', 'crash']);
  });

  it('is bounded in size and time, and ends with its connector', async () => {
    const before = descendantsOf(process.pid);
    const { call, connector } = await unruly({}, { maxResponseMb: 0.1, timeoutMs: 1500 });
    await expect(call('flood')).rejects.toHaveProperty('code', 'too_large');
    await expect(call('hang')).rejects.toThrow('did not answer within 1.5 s');
    await call('pid');
    const started = descendantsOf(process.pid).filter((pid) => !before.includes(pid));
    expect(started).not.toEqual([]);
    await connector.close();
    // A process closes its pipes a moment before it is gone.
    const isAlive = (pid: number) => /^[RSD]/.test(procField(pid, 'status', 'State') ?? '');
    await eventually(() => !started.some(isAlive));
  });

  it.each([
    ['lose', true],
    ['decline', false],
  ])('takes no success from the tool %s, which may have acted: %s', async (tool, mayHaveActed) => {
    await expect((await unruly()).call(tool)).rejects.toHaveProperty(
      'facts.mayHaveActed',
      mayHaveActed,
    );
  });

  it.each([false, true])('reports a failure, with errorsMayHaveActed %s', async (mayHaveActed) => {
    const { call } = await unruly(
      { errorsMayHaveActed: mayHaveActed },
      { errorWhen: 'body.total < 0' },
    );
    await expect(call('fail')).rejects.toHaveProperty('facts', {
      body: 'No such order',
      mayHaveActed,
    });
    await expect(call('mirror', { total: -1 })).rejects.toThrow('reported that mirror failed');
  });

  it.each([
    [{ command: './absent' }, /there is no program .*absent/],
    [
      {
        args: ['-e', 'console.error("Bad key", process.env.KEY); process.exit(2)'],
        env: { KEY: 'its-own-secret' },
      },
      'did not start: its process ended with code 2: Bad key [credential]',
    ],
  ])('says why it cannot start', async (mcp, problem) => {
    await expect(unruly(mcp)).rejects.toThrow(problem);
  });
});

describe('over Streamable HTTP', () => {
  const operations = { count: { effect: 'read' } };
  const toolCalls = (requests: Received[]) =>
    requests.filter(({ body }) => body.includes('tools/call'));

  function counter() {
    let count = 0;
    const server = new McpServer({ name: 'counter', version: '1' });
    const reply = () => ({ content: [], structuredContent: { count } });
    server.registerTool('count', {}, reply);
    server.registerTool('add', { inputSchema: z.object({ by: z.int() }) }, ({ by }) => {
      count += by;
      return reply();
    });
    return server;
  }

  async function withSessions(settings = {}) {
    const sessions = new Map<string | null, WebStandardStreamableHTTPServerTransport>();
    const { url, requests } = await serveMcp(async (request) => {
      const id = request.headers.get('mcp-session-id');
      if (id)
        return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
      const transport: WebStandardStreamableHTTPServerTransport =
        new WebStandardStreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (newId) => void sessions.set(newId, transport),
        });
      await counter().connect(transport);
      return transport.handleRequest(request);
    });
    return { sessions, requests, ...(await connect({ mcp: { url }, operations, ...settings })) };
  }

  it("sends the host's credentials, and keeps each subject's session apart", async () => {
    const { call, requests } = await withSessions({ auth: { type: 'bearer', token: 't' } });
    await call('add', { by: 5 });
    expect(await call('count')).toEqual({ count: 5 });
    expect(await call('count', {}, { subject: 'bo' })).toEqual({ count: 0 });
    expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(
      new Set(['Bearer t']),
    );
  });

  it('replaces a session that has expired, before a write is sent', async () => {
    const { call, sessions, requests } = await withSessions();
    await call('add', { by: 5 });
    sessions.clear();
    expect(await call('add', { by: 1 })).toEqual({ count: 1 });
    expect(toolCalls(requests)).toHaveLength(2);
    sessions.clear();
    expect(await call('count')).toEqual({ count: 0 });
  });

  describe.each(['reject', 'stateless'] as const)('with legacy: %s', (legacy) => {
    async function behind(fault: Parameters<typeof serve>[0]) {
      const handler = createMcpHandler(counter, { legacy });
      const { url, requests } = await serve(async (received, outgoing) => {
        const { url, method, body } = received;
        if (body.includes('"by":13')) return fault(received, outgoing);
        const headers = received.headers as Record<string, string>;
        const response = await handler.fetch(new Request(url, { method, headers, body }));
        const text = await response.text();
        const isStream = response.headers.get('content-type')?.includes('event-stream');
        outgoing.writeHead(response.status, Object.fromEntries(response.headers));
        // Some servers leave a stream open after its answer.
        return void (isStream ? outgoing.write(text) : outgoing.end(text));
      });
      return { requests, ...(await connect({ mcp: { url }, operations })) };
    }

    it('calls a tool', async () => {
      expect(await (await behind(() => ({}))).call('add', { by: 2 })).toEqual({ count: 2 });
    });

    const answer = (part: object) => (request: Received) => {
      return { jsonrpc: '2.0', id: JSON.parse(request.body).id, ...part };
    };
    it.each<[string, Parameters<typeof serve>[0]]>([
      ['a lost connection', (_, response) => void response.destroy()],
      ['a 503', (_, response) => void response.writeHead(503).end()],
      ['a redirect', (_, response) => void response.writeHead(307, { location: '/' }).end()],
      [
        'a stream that ends early',
        (_, response) =>
          void response
            .writeHead(200, { 'content-type': 'text/event-stream' })
            .end('id: 1\ndata:\n\n'),
      ],
      ['an internal error', answer({ error: { code: -32603, message: 'Oops' } })],
      ['an answer that is not MCP', answer({ result: 7 })],
    ])('sends a write once, and leaves it in doubt, after %s', async (_fault, fault) => {
      const { call, requests } = await behind(fault);
      await expect(call('add', { by: 13 })).rejects.toHaveProperty('facts.mayHaveActed', true);
      expect(toolCalls(requests)).toHaveLength(1);
    });
  });
});
