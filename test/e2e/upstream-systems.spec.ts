import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { jwtVerify } from 'jose';
import { deadUrl, type Handler, serve } from '../support/http-server.js';
import { scratchFile } from '../support/scratch.js';
import { keysFor, Stack } from '../support/stack.js';

const TOKEN = 'bearer-token-of-the-host';
const JWT_SECRET = 'a-jwt-secret-of-at-least-32-characters';

const DOCUMENT = `
openapi: 3.0.3
info: { title: Another ERP, version: '1' }
paths:
  /orders/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: integer, format: int64 } }]
    get: { operationId: getOrder, responses: { 200: { description: ok } } }
    post:
      operationId: postOrder
      requestBody: { content: { application/json: { schema: { type: object } } } }
      responses: { 200: { description: ok } }
`;

let stack: Stack;
let system: Awaited<ReturnType<typeof serve>>;
let respond: Handler;

const exec = async (code: string, agent = 'buyer') =>
  (await stack.session('ana', agent)).exec(code);

beforeAll(async () => {
  system = await serve((request, response) => respond(request, response));
  const erp = {
    openapi: scratchFile('erp.yaml', DOCUMENT),
    baseUrl: system.url,
    auth: [
      { type: 'bearer', token: TOKEN },
      { type: 'jwt', secret: JWT_SECRET, audience: 'erp', header: 'X-Identity' },
    ],
  };
  stack = await Stack.start({
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], bo: ['auditor'] }),
        connectors: {
          erp,
          down: { ...erp, baseUrl: await deadUrl() },
          slow: { ...erp, timeoutMs: 300 },
        },
        roles: { analyst: { read: ['*'], writeUnattended: ['*'], mask: { salary: 'redact' } } },
        agents: {
          buyer: {},
          hurried: { scanner: false, limits: { timeoutMs: 2000 } },
          capped: { limits: { wallTimeMs: 1000 } },
        },
      },
    },
  });
});

describe('credentials', () => {
  it('are added by the host: a bearer token, and a short-lived JWT naming tenant and user', async () => {
    respond = () => ({});
    await exec('bx.erp.get_order(id=1)');
    const { headers } = system.requests.at(-1)!;
    expect(headers.authorization).toBe(`Bearer ${TOKEN}`);

    const key = new TextEncoder().encode(JWT_SECRET);
    const { payload, protectedHeader } = await jwtVerify(String(headers['x-identity']), key, {
      issuer: 'bx',
      audience: 'erp',
    });
    expect(payload).toMatchObject({
      tenant: 'acme',
      sub: 'ana',
      exp: expect.closeTo(payload.iat! + 60, -1),
    });
    expect(protectedHeader).toMatchObject({ alg: 'HS256', kid: '1' });
  });

  it('do not reach the code even if the system echoes them', async () => {
    respond = ({ headers }) => headers;
    const { value } = await exec('bx.erp.get_order(id=1)');
    expect(value).toMatchObject({
      authorization: 'Bearer [credential]',
      'x-identity': '[credential]',
    });
  });

  it('do not follow a redirect', async () => {
    const elsewhere = await serve(() => ({}));
    respond = (_request, response) =>
      void response.writeHead(302, { location: elsewhere.url }).end();
    expect((await exec('bx.erp.get_order(id=1)')).error?.message).toContain('HTTP 302');
    expect(elsewhere.requests).toEqual([]);
  });
});

describe('numbers', () => {
  it('keep their digits in the request, the reply and the audit record', async () => {
    respond = ({ url }) =>
      `{"id":${url.pathname.split('/').at(-1)},"total":12345678901234567.89,"rate":1.10}`;
    const cell = await exec(
      'order = bx.erp.get_order(id=9007199254740993); print(order); order["id"]',
    );

    expect(system.requests.at(-1)!.url.pathname).toBe('/orders/9007199254740993');
    expect(cell.stdout).toBe(
      "{'id': 9007199254740993, 'total': Decimal('12345678901234567.89'), 'rate': 1.1}\n",
    );
    expect(JSON.stringify(cell.value)).toBe('9007199254740993');
    const { text } = await stack.http('bo', `GET /v1/audit?cellId=${cell.id}&kind=call`);
    expect(text).toContain(
      '"payload":{"arguments":{"id":9007199254740993},"result":{"id":9007199254740993,"total":12345678901234567.89,"rate":1.10}}',
    );
  });

  it('stay whole in a column with gaps', async () => {
    respond = () => '[{"ref":9007199254740993},{"ref":null}]';
    const cell = await exec('df = bx.erp.get_order.frame(id=1); print(df.ref.dtype, df.ref[0])');
    expect(cell.stdout).toBe('Int64 9007199254740993\n');
  });

  it('are all Decimal in a field where one is', async () => {
    const [short, long] = ['{"v":12.5000000000000000,"w":0.5}', '{"v":33.3333333333333333}'];
    respond = () => `[${short},${long}]`;
    const listed = await exec(
      'rows = bx.erp.get_order(id=1); print(sum(r["v"] for r in rows), [rows[0]["w"]])',
    );
    expect(listed.stdout).toBe('45.8333333333333333 [0.5]\n');

    respond = () => `[${`${short},`.repeat(2000)}${long}]`;
    const framed = await exec('print(bx.erp.get_order.frame(id=1).v.sum())');
    expect(framed.stdout).toBe('25033.3333333333333333\n');
  });

  it("go out exactly, from Python's own types", async () => {
    respond = () => ({});
    await exec(`
import datetime, decimal, numpy as np, pandas as pd
bx.erp.post_order(id=1, price=decimal.Decimal("0.10"), due=datetime.date(2026, 3, 9), qty=np.int32(2), gap=pd.NA, from_="x")`);
    expect(system.requests.at(-1)!.body).toBe(
      '{"price":0.10,"due":"2026-03-09","qty":2,"gap":null,"from":"x"}',
    );
  });
});

describe('a masked value', () => {
  it.each([
    [
      422,
      'application/json',
      '{"detail":"81234.5 is too high","record":{"Salary":81234.5}}',
      'upstream_error',
    ],
    [500, 'text/plain', 'salary 81234.5', 'upstream_error'],
    [200, 'text/csv', 'salary\n81234.5', 'denied'],
    [200, 'application/json', '{"salary":81234.5', 'upstream_error'],
  ])('does not escape in HTTP %d as %s', async (status, type, body, code) => {
    respond = (_request, response) =>
      void response.writeHead(status, { 'content-type': type }).end(body);
    expect((await exec('bx.erp.get_order(id=1)')).error?.code).toBe(code);
    expect(await stack.everythingStored()).not.toContain('81234.5');
  });
});

describe('a system in trouble', () => {
  it.each([
    [
      'bx.down.get_order(id=1)',
      'upstream_error',
      /The down system is unavailable: connect ECONNREFUSED/,
    ],
    ['bx.down.post_order(id=1)', 'upstream_error', /The down system is unavailable/],
    ['bx.slow.get_order(id=1)', 'upstream_error', /The slow system did not answer within 0.3 s/],
  ])('is named: %s', async (code, expected, message) => {
    respond = () => undefined;
    expect((await exec(code)).error).toMatchObject({
      code: expected,
      message: expect.stringMatching(message),
    });
  });

  it('is not sent a write twice after a 5xx', async () => {
    respond = (_request, response) => void response.writeHead(503).end();
    system.requests.length = 0;
    const cell = await exec('bx.erp.post_order(id=1)');
    expect(system.requests).toHaveLength(1);
    expect(await stack.as('bo').audit({ cellId: cell.id, kind: 'call' })).toMatchObject([
      { outcome: 'in_doubt' },
    ]);
  });
});

describe("a cell's time", () => {
  it('leaves out waiting on the proxy', async () => {
    respond = () => sleep(3000, { done: true });
    const cell = await exec('[bx.erp.post_order(id=n)["done"] for n in (1, 2)]', 'hurried');
    expect(cell.value).toEqual([true, true]);
  });

  it('counts computing while a call is pending', async () => {
    respond = () => undefined;
    const code =
      'import threading\nthreading.Thread(target=lambda: bx.erp.get_order(id=1)).start()\nwhile True: pass';
    const cell = await exec(code, 'hurried');
    expect(cell.error?.message).toMatch(/^The cell used its 2 s/);
    expect(await stack.as('bo').audit({ cellId: cell.id, kind: 'call' })).toMatchObject([
      { detail: { code: 'cancelled' } },
    ]);
  });

  it('has a ceiling, and a write under way at that moment is still seen through', async () => {
    respond = () => sleep(2500, {});
    const cell = await exec('bx.erp.post_order(id=1)', 'capped');
    expect(cell.changes).toMatchObject([{ status: 'applied' }]);
    expect(cell.error).toMatchObject({
      code: 'timeout',
    });
    expect(await stack.as('bo').audit({ cellId: cell.id, kind: 'call' })).toMatchObject([
      { outcome: 'ok' },
    ]);
  });
});
