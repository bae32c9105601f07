import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  Client,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { startPostgres } from '../../apps/cli/src/local/postgres.js';
import { startRedis } from '../../apps/cli/src/local/redis.js';
import { BxProcess, runBx } from '../support/bx-process.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { atEnd, scratchDir } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

const VERSIONS = ['2025-11-25', '2026-07-28'] as const;
const [, LATEST] = VERSIONS;
const [OLD_SECRET, NEW_SECRET] = ['x'.repeat(32), 'y'.repeat(32)];
const LIST = { jsonrpc: '2.0', id: 1, method: 'tools/list' };

let stack: Stack;
let stock: Awaited<ReturnType<typeof stockSystem>>;
let orchestrators: string[];

beforeAll(async () => {
  const [dataDir, sockets] = [scratchDir(), scratchDir()];
  const [postgres, redis] = await Promise.all([
    startPostgres(dataDir, sockets),
    startRedis(sockets),
  ]);
  atEnd(() => Promise.all([postgres.close(), redis.close()]));
  const env = {
    DATABASE_URL: postgres.url,
    REDIS_URL: redis.url,
    BX_SECRET_KEY: OLD_SECRET,
    BX_OTHER_SECRET_KEYS: NEW_SECRET,
  };

  stock = await stockSystem();
  const acme = {
    keys: keysFor({ ana: ['analyst'], cy: ['reader'], bo: ['admin'] }),
    connectors: { stock: stock.connector },
    roles: {
      analyst: {
        read: ['stock.*'],
        write: ['stock.update_part'],
        writeUnattended: ['stock.create_move'],
      },
      reader: { read: ['stock.get_part'], mask: { cost: 'redact' } },
    },
    agents: {
      buyer: { instructions: 'Prices are in euros.', languages: ['python', 'javascript'] },
      clerk: { allow: ['stock.list_moves'] },
    },
  };
  stack = await Stack.start({ tenants: { acme } }, { env });
  // The two are halfway through a rotation of the secret.
  const rotated = { BX_SECRET_KEY: NEW_SECRET, BX_OTHER_SECRET_KEYS: OLD_SECRET };
  const second = new BxProcess(['serve', 'orchestrator'], {
    env: { ...env, ...rotated, BX_CONFIG: stack.configPath, BX_PORT: '0' },
  });
  atEnd(() => second.stop());
  orchestrators = [stack.url, await second.url()];
});

/** Each request goes to the other orchestrator, as behind a load balancer. */
function overHttp(subject: string, path = '/mcp?agent=buyer') {
  let turn = 0;
  return new StreamableHTTPClientTransport(new URL(path, stack.url), {
    requestInit: { headers: { authorization: `Bearer ${secretOf(subject)}` } },
    fetch: (_url, init) => fetch(orchestrators[turn++ % 2] + path, init),
  });
}

function overStdio(subject: string, url = stack.url) {
  return new StdioClientTransport({
    command: process.execPath,
    args: [join(PACKAGE_ROOT, 'dist/apps/cli/src/main.js'), 'mcp', '--agent', 'buyer'],
    env: { BX_URL: url, BX_API_KEY: secretOf(subject) },
  });
}

async function connect(transport: Transport, version: string = LATEST) {
  const mode = version === LATEST ? { pin: version } : 'legacy';
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode } });
  await client.connect(transport);
  atEnd(() => client.close());
  // The client checks results against the output schemas that it has listed.
  const { tools } = await client.listTools();

  async function call(name: string, args: Record<string, unknown>, signal?: AbortSignal) {
    const {
      content,
      structuredContent,
      isError = false,
    } = await client.callTool({ name, arguments: args }, { signal });
    const text = content[0]?.type === 'text' ? content[0].text : '';
    return { ...(structuredContent as object), text, content, isError } as Record<string, never>;
  }
  return { client, tools, call };
}

const move = (note: string) => `bx.stock.create_move(body={"note": "${note}"})["note"]`;
const moves = (note: string) => stock.applied.filter((one) => one.note === note).length;

describe.each(
  VERSIONS.flatMap((version) => [
    { version, over: 'HTTP', open: overHttp },
    { version, over: 'stdio', open: overStdio },
  ]),
)('$version over $over', ({ version, over, open }) => {
  let mcp: Awaited<ReturnType<typeof connect>>;
  beforeAll(async () => {
    mcp = await connect(open('ana'), version);
  });

  it('finds and describes operations', async () => {
    expect(mcp.client.getNegotiatedProtocolVersion()).toBe(version);
    expect(mcp.client.getInstructions()).toContain('Prices are in euros.');
    expect(mcp.tools.map(({ name }) => name)).toEqual([
      'search',
      'describe',
      'execute',
      'wait',
      'answer',
      'cancel',
      'upload',
      'end_session',
    ]);

    const found = await mcp.call('search', { query: 'update part', limit: 1 });
    expect(found.operations).toMatchObject([{ name: 'stock.update_part', effect: 'write' }]);
    const described = await mcp.call('describe', {
      name: 'stock.get_part',
      language: 'javascript',
    });
    expect(described.text).toContain('stock.getPart(');
  });

  it('keeps variables and files in a session, and serves what code saves', async () => {
    const { sessionId } = await mcp.call('upload', { name: 'count.txt', text: '3' });
    await mcp.call('execute', { sessionId, code: 'price = bx.stock.get_part(id=1)["price"]' });
    const code =
      'total = price * int(open("inputs/count.txt").read())\nbx.save(f"€{total}", "total.txt")\ntotal';
    const saved = await mcp.call('execute', { sessionId, code });

    const { uri } = saved.artifacts![0]!;
    expect(saved).toMatchObject({ status: 'succeeded', value: 30, isError: false });
    expect(saved.content![1]).toMatchObject({ type: 'resource_link', name: 'total.txt', uri });
    expect((await mcp.client.readResource({ uri })).contents).toMatchObject([{ text: '€30' }]);

    await mcp.call('end_session', { sessionId });
    expect(await mcp.call('execute', { sessionId, code: '1' })).toMatchObject({
      isError: true,
      text: expect.stringContaining('session_ended'),
    });
  });

  it('waits for approval, which a repeated request does not ask for again', async () => {
    const note = `${version} ${over}`;
    const code = `bx.stock.update_part(id=5, body={"note": "${note}"})["note"]`;
    const { cellId, approvalId, status } = await mcp.call('execute', { code });
    expect(status).toBe('waiting_approval');
    expect(await mcp.call('execute', { code })).toMatchObject({
      cellId,
      approvalId,
      repeated: true,
    });
    expect(await mcp.call('wait', { cellId, waitSeconds: 0.1 })).toMatchObject({
      status,
      isError: false,
    });
    expect(moves(note)).toBe(0);

    const waiting = mcp.call('wait', { cellId });
    await stack.as('bo').decide(approvalId!, { approve: true });
    expect(await waiting).toMatchObject({ status: 'succeeded', value: note });
    expect(moves(note)).toBe(1);
  });
});

describe('a request that is made again', () => {
  let mcp: Awaited<ReturnType<typeof connect>>;
  beforeAll(async () => {
    mcp = await connect(overHttp('ana'));
  });

  it('gets the result of the one that broke off after its write', async () => {
    const code = `import time\n${move('broken')}\ntime.sleep(1)\n"done"`;
    const stream = new AbortController();
    const broken = mcp.call('execute', { code }, stream.signal).catch(() => 'lost');
    await eventually(() => moves('broken'));
    stream.abort();

    expect(await broken).toBe('lost');
    expect(await mcp.call('execute', { code })).toMatchObject({ value: 'done', repeated: true });
    expect(moves('broken')).toBe(1);
  });

  it('writes once when its twins reach both orchestrators together', async () => {
    const results = await Promise.all(
      [1, 2, 3, 4].map(() => mcp.call('execute', { code: move('twins') })),
    );
    expect(new Set(results.map(({ cellId }) => cellId)).size).toBe(1);
    expect(results.map(({ value }) => value)).toEqual(Array(4).fill('twins'));
    expect(moves('twins')).toBe(1);
  });

  it('runs again only under a new key, even if the code failed, and then repeats no write', async () => {
    const { sessionId } = await mcp.call('execute', { code: '0' });
    const request = { sessionId, code: `${move('keyed')}\n1 / 0` };
    await mcp.call('execute', request);
    const held = await mcp.call('execute', request);
    expect(held).toMatchObject({
      isError: true,
      errorCode: 'runtime_error',
      text: expect.stringContaining('new idempotencyKey'),
    });
    expect(moves('keyed')).toBe(1);

    const keyed = () => mcp.call('execute', { ...request, idempotencyKey: 'second' });
    expect([await keyed(), await keyed()]).toMatchObject([{ repeated: false }, { repeated: true }]);
    expect(moves('keyed')).toBe(1);
    const reused = await mcp.call('execute', { sessionId, code: '2', idempotencyKey: 'second' });
    expect(reused.text).toContain('idempotency_key_reused');
  });

  it('reads afresh, if it only read', async () => {
    const code = 'bx.stock.get_part(id=9)["price"]';
    for (const price of [1, 2, 3]) {
      stock.parts.set(9, { price });
      expect(await mcp.call('execute', { code })).toMatchObject({ value: price, repeated: false });
    }
  });

  it('is made by bx mcp itself, when an answer is lost', async () => {
    let calls = 0;
    const lossy = await serve(async ({ method, url, headers, body }, response) => {
      const ofProtocol = Object.entries(headers).filter(([name]) => name.startsWith('mcp-'));
      const answer = await stack.http(
        'ana',
        `${method} ${url.pathname}${url.search}`,
        body || undefined,
        Object.fromEntries(ofProtocol),
      );
      if (body.includes('tools/call') && ++calls === 1) response.destroy();
      else
        response
          .writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? '' })
          .end(answer.text);
    });
    const local = await connect(overStdio('ana', lossy.url), VERSIONS[0]);
    expect(await local.call('execute', { code: move('relayed') })).toMatchObject({
      value: 'relayed',
      repeated: true,
    });
    expect([calls, moves('relayed')]).toEqual([2, 1]);
  });
});

describe('a result', () => {
  it('shows a chart, keeps digits, and says when it is cut', async () => {
    const { call } = await connect(overHttp('ana'));
    const chart = await call('execute', {
      code: 'import matplotlib.pyplot as plt\nplt.plot([1, 2])\n[2**53 + 1, 1.0]',
      waitSeconds: 50,
    });
    expect(chart.value).toEqual(['9007199254740993', 1]);
    expect(chart.content![2]).toMatchObject({
      type: 'image',
      data: expect.stringMatching(/^iVBOR/),
    });

    const long = await call('execute', {
      language: 'javascript',
      code: 'console.log("x".repeat(50000)); "y".repeat(50000)',
    });
    expect(long.output).toContain('bytes cut');
    expect(JSON.stringify(long).length).toBeLessThan(13_500);
  });

  it('is cancelled, with its request withdrawn, on demand', async () => {
    const { call } = await connect(overHttp('ana'));
    const { cellId, approvalId } = await call('execute', {
      code: 'bx.stock.update_part(id=6, body={"price": 1})',
    });
    expect(await call('cancel', { cellId })).toMatchObject({ status: 'cancelled', isError: false });
    expect((await stack.http('bo', `GET /v1/approvals/${approvalId}`)).json.status).toBe('void');
  });
});

describe('a caller', () => {
  it('has their own rights and masks, and is audited by name', async () => {
    const { call } = await connect(overHttp('cy'));
    expect((await call('search', {})).operations).toMatchObject([{ name: 'stock.get_part' }]);
    expect((await call('describe', { name: 'stock.create_move' })).text).toContain(
      'unknown_operation',
    );

    const { value, sessionId } = await call('execute', { code: 'bx.stock.get_part(id=1)' });
    expect(value).toMatchObject({ price: 10, cost: '***' });
    expect(await call('execute', { sessionId, code: move('denied') })).toMatchObject({
      isError: true,
    });
    expect(moves('denied')).toBe(0);
    expect((await stack.as('bo').audit({ sessionId, kind: 'call' }))[0]).toMatchObject({
      subject: 'cy',
    });
  });

  it("reaches nothing of someone else's, even with the same request", async () => {
    const [ana, cy] = [await connect(overHttp('ana')), await connect(overHttp('cy'))];
    const request = { code: 'bx.save("private", "note.txt")', idempotencyKey: 'common' };
    const { sessionId, cellId, artifacts } = await ana.call('execute', request);

    const tries = {
      execute: { sessionId, code: '1' },
      wait: { cellId },
      cancel: { cellId },
      upload: { sessionId, name: 'a', text: '' },
      end_session: { sessionId },
    };
    for (const [name, args] of Object.entries(tries)) {
      expect([name, (await cy.call(name, args)).text]).toEqual([
        name,
        expect.stringContaining('not_found'),
      ]);
    }
    await expect(cy.client.readResource({ uri: artifacts![0]!['uri'] })).rejects.toThrow(
      /not found/i,
    );
    expect(await cy.call('execute', request)).toMatchObject({ repeated: false });
  });

  it('chooses an agent, unless the address has', async () => {
    const [open, bound] = [
      await connect(overHttp('ana', '/mcp')),
      await connect(overHttp('ana', '/mcp?agent=clerk')),
    ];
    expect((await open.call('execute', { code: '1' })).text).toContain('buyer, clerk');
    const { sessionId } = await open.call('execute', { code: '1', agent: 'buyer' });

    expect((await bound.call('search', {})).operations).toMatchObject([
      { name: 'stock.list_moves' },
    ]);
    expect((await bound.call('execute', { code: '1', agent: 'buyer' })).text).toContain(
      'unknown_agent',
    );
    expect((await bound.call('execute', { code: '1', sessionId })).text).toContain('not_found');
  });

  it('is refused without a key, from another site, or with a batch', async () => {
    expect((await stack.http('nobody', 'POST /mcp', LIST)).status).toBe(401);
    expect(
      (await stack.http('ana', 'POST /mcp', LIST, { origin: 'https://other.example' })).status,
    ).toBe(403);
    expect((await stack.http('ana', 'POST /mcp', LIST, { origin: stack.url })).status).toBe(200);
    expect((await stack.http('ana', 'POST /mcp', [LIST])).status).toBe(400);
    expect((await stack.http('ana', 'POST /mcp?agent=byer', LIST)).json.detail).toContain('buyer');
    expect((await stack.http('ana', 'GET /mcp')).status).toBe(405);
    expect((await stack.http('ana', 'PUT /v1/runs')).headers.get('allow')).toBe('GET, HEAD, POST');

    const bx = await runBx(['mcp'], { env: { BX_URL: stack.url, BX_API_KEY: 'wrong' } });
    expect(bx).toMatchObject({
      exitCode: 1,
      stdout: '',
      stderr: expect.stringMatching(/^bx: .*key/),
    });
  });

  it('ends bx mcp by closing its input', async () => {
    const bx = await runBx(['mcp'], { env: { BX_URL: stack.url, BX_API_KEY: secretOf('ana') } });
    expect(bx).toMatchObject({ exitCode: 0, stdout: '', stderr: '' });
  });
});
