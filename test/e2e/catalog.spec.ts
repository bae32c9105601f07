import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { runBx } from '../support/bx-process.js';
import { serve } from '../support/http-server.js';
import { scratchDir, scratchFile } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';

const DOCUMENT = `
openapi: 3.1.0
paths:
  /orders:
    get:
      operationId: getOrders
      summary: Lists purchase orders
      parameters:
        - { name: offset, in: query }
        - { name: limit, in: query }
        - { name: dueBy, in: query, schema: { type: string, format: date } }
      responses:
        200:
          content:
            application/json:
              schema:
                type: array
                items:
                  properties:
                    region: { type: string }
                    total: { type: string, format: decimal }
                    supplier: { properties: { iban: { type: string } } }
  /scans/{name}:
    get: { operationId: getScan, responses: { 200: { content: { image/png: {} } } } }
    put: { operationId: putScan, requestBody: { content: { image/*: {} } } }
  /salaries:
    get: { operationId: getSalaries }
`;
const ORDERS = Array.from({ length: 250 }, (_, id) => ({ id, region: 'north', total: '0.10' }));

let stack: Stack;
let system: Awaited<ReturnType<typeof serve>>;

const bx = (subject: string, ...args: string[]) =>
  runBx(['catalog', ...args], { env: { BX_URL: stack.url, BX_API_KEY: secretOf(subject) } });

beforeAll(async () => {
  system = await serve(({ method, url }, response) => {
    if (method === 'PUT') return {};
    if (url.pathname.startsWith('/scans')) {
      return void response.writeHead(200, { 'content-type': 'image/png' }).end('scan');
    }
    return ORDERS.slice(Number(url.searchParams.get('offset'))).slice(
      0,
      Number(url.searchParams.get('limit')),
    );
  });
  const erp = {
    openapi: scratchFile('erp.yaml', DOCUMENT),
    baseUrl: system.url,
    glossary: { region: 'Where it is delivered' },
  };
  stack = await Stack.start({
    tenants: {
      acme: {
        keys: keysFor({ ana: ['clerk'], bo: ['auditor'] }),
        connectors: { erp },
        roles: {
          clerk: { read: ['erp.get_orders', 'erp.get_scan'], writeUnattended: ['erp.put_scan'] },
          buyer: {
            read: ['erp.get_orders'],
            write: ['erp.put_*'],
            mask: { iban: 'token' },
            rows: [{ operations: ['erp.get_orders'], where: 'region == user.region' }],
          },
        },
        agents: { helper: {} },
      },
    },
  });
});

describe('a cell', () => {
  const exec = async (code: string) => (await stack.session('ana', 'helper')).exec(code);

  it('gets decimals, and the first rows from one small page', async () => {
    const cell = await exec(
      'import pandas as pd\nrows = bx.erp.get_orders.first(3, dueBy=pd.Timestamp("2026-03-09", tz="Asia/Tokyo"))\nprint(repr(sum(r["total"] for r in rows)))',
    );
    expect(cell.stdout).toBe("Decimal('0.30')\n");
    expect(system.requests.map(({ url }) => url.search)).toEqual([
      '?dueBy=2026-03-09&limit=3&offset=0',
    ]);
  });

  it('downloads a file, and uploads it again', async () => {
    const cell = await exec('bx.erp.put_scan(name="b.png", body=bx.erp.get_scan(name="a.png"))');
    expect(cell.error).toBeUndefined();
    expect(system.requests.at(-1)).toMatchObject({
      body: 'scan',
      headers: { 'content-type': 'image/png' },
    });
  });

  it('finds, and is offered, only what it may use', async () => {
    const found = await exec(
      '[[one["name"] for one in bx.search(words)] for words in ("采购订单", "salaries")]',
    );
    expect(found.value).toEqual([['erp.get_orders'], []]);
    expect((await exec('bx.erp.get_ordrs()')).error?.message).toContain('"erp.get_orders"?');
    expect((await exec('bx.erp.get_orders(due_by="")')).error?.message).toContain('"dueBy"?');
    expect((await exec('bx.erp.get_salarys()')).error?.message).not.toContain('get_salaries');
  });
});

describe('the catalog', () => {
  it('shows an auditor what a role may call', async () => {
    const items = await stack.as('bo').catalog({ role: 'buyer', denied: true });
    expect(Object.fromEntries(items.map(({ name, access }) => [name, access]))).toEqual({
      'erp.get_orders': 'read',
      'erp.get_scan': 'denied',
      'erp.put_scan': 'approval',
      'erp.get_salaries': 'denied',
    });
  });

  it('explains what a role sees, and why', async () => {
    const { stdout } = await bx('bo', 'explain', 'erp.get_orders', '--role', 'buyer');
    expect(stdout).toContain('"region" means: Where it is delivered');
    expect(stdout).toContain('Access: read\n  The role buyer has erp.get_orders under read.');
    expect(stdout).toContain('Only rows where\n  region == user.region  by buyer');
    expect(stdout).toContain('Masked fields\n  supplier.iban  token  by buyer');
  });

  it.each([
    ['ana', '/v1/catalog?role=buyer', 403],
    ['ana', '/v1/catalog?denied=true', 403],
    ['ana', '/v1/catalog/stubs?role=buyer', 403],
    ['ana', '/v1/roles', 403],
    ['ana', '/v1/catalog/erp.get_salaries', 404],
    ['bo', '/v1/catalog?role=byer', 400],
  ])('refuses %s %s with %d', async (subject, path, status) => {
    expect((await stack.http(subject, `GET ${path}`)).status).toBe(status);
  });

  it("writes stubs of the caller's operations", async () => {
    const folder = join(scratchDir(), 'typings');
    expect((await bx('ana', 'stubs', '--out', folder)).exitCode).toBe(0);
    const [python, typescript] = ['bx.pyi', 'bx.d.ts'].map((name) =>
      readFileSync(join(folder, name), 'utf8'),
    );
    expect(python).toContain('def get_orders(self, *, dueBy: _Date | None = ...)');
    expect(typescript).toContain('readonly getScan: Operation<{ name: any }, BxFile>');
    expect(python! + typescript).not.toMatch(/salaries/i);
  });
});
