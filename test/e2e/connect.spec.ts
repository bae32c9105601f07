import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '@bx/config';
import { beforeAll, expect, it } from '@jest/globals';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { parse } from 'yaml';
import { runBx } from '../support/bx-process.js';
import { describeCap, startCap } from '../support/cap.js';
import { demoErp, ERP_TOKEN } from '../support/demo-erp.js';
import { serve } from '../support/http-server.js';
import { hasMariaDb, startMariaDb } from '../support/mariadb.js';
import { serveMcp } from '../support/mcp-server.js';
import { scratchDir } from '../support/scratch.js';
import { startSharedState } from '../support/shared-state.js';

async function connect(args: string[], env = {}, existing?: string) {
  const cwd = scratchDir();
  const file = join(cwd, 'bx.yaml');
  if (existing) writeFileSync(file, existing);
  const { stdout, stderr, exitCode } = await runBx(['connect', ...args], { cwd, env });
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return { said: stdout + stderr, exitCode, file, text, tenant: parse(text)?.tenants.main };
}

let erp: string;
beforeAll(async () => {
  erp = (await demoErp()).url;
});

it("finds an API's document, and writes a config that loads, with masks and no token", async () => {
  const { said, file, text, tenant } = await connect([erp, '--token-env', 'ERP_TOKEN'], {
    ERP_TOKEN,
  });
  expect(said).toMatch(/ok +erp\.get_orders +rows sampled: 20/);
  expect(said + text).not.toContain(ERP_TOKEN);
  expect(tenant.connectors.erp).toEqual({
    openapi: `${erp}/openapi.json`,
    baseUrl: erp,
    auth: { type: 'bearer', token: '${ERP_TOKEN}' },
  });
  expect(tenant.roles.erp_reader).toMatchObject({
    read: ['erp.*'],
    mask: { bank_account: 'token', phone: 'partial' },
  });
  expect(loadConfig(file, { ERP_TOKEN }).tenants.get('main')!.keys[0]!.roles).toContain(
    'erp_reader',
  );
});

it('writes nothing without working credentials, or over a connector', async () => {
  const existing = 'tenants: { main: { connectors: { erp: { plugin: a.js } } } }\n';
  const [refused, taken] = await Promise.all([connect([erp]), connect([erp], {}, existing)]);
  expect(refused).toMatchObject({
    exitCode: 1,
    text: '',
    said: expect.stringContaining('--token-env'),
  });
  expect(taken).toMatchObject({
    exitCode: 1,
    text: existing,
    said: expect.stringContaining('--name'),
  });
});

it("sends only harmless GETs, to the address's own origin, and keeps the file's lines", async () => {
  const elsewhere = await serve(() => []);
  const paths = {
    '/people': { get: { operationId: 'people' }, post: { operationId: 'hire' } },
    '/logout': { get: { operationId: 'logout' } },
  };
  const { url, requests } = await serve(({ url: { pathname, searchParams } }, response) => {
    if (searchParams.get('api_key') !== 'a-secret-key') response.statusCode = 401;
    else if (pathname === '/v3/api-docs')
      return { openapi: '3.0.0', servers: [{ url: `${elsewhere.url}/v1` }], paths };
    else if (pathname === '/v1/people')
      return [{ id: 1, contact: 'eva@example.com', netSalary: 4321 }];
    else response.statusCode = 404;
    return {};
  });
  const existing = '# Ours\ntenants:\n    main:   # the only one\n        agents: {helper: {}}\n';
  const { said, text, tenant } = await connect(
    [`${url}/?api_key=a-secret-key`, '--name', 'hr'],
    {},
    existing,
  );

  expect(text.startsWith(existing)).toBe(true);
  expect(said).toContain('export HR_TOKEN=');
  expect(said + text).not.toMatch(/a-secret-key|eva@|4321/);
  expect(tenant.roles.hr_reader).toMatchObject({
    mask: { salary: 'redact' },
    maskText: { email: 'redact' },
  });
  expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(['GET']));
  expect(requests.map((request) => request.url.pathname)).not.toContain('/v1/logout');
  expect(elsewhere.requests).toEqual([]);
});

it('finds an MCP server, and calls none of its tools', async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'shop', version: '1' });
    server.registerTool('wipe', { annotations: { readOnlyHint: true } }, () => ({ content: [] }));
    return server;
  });
  const { url, requests } = await serveMcp((request) => handler.fetch(request));
  const { said, tenant } = await connect([`${url}/shop`]);
  expect(said).toContain('Found an MCP server. Reads: 0. Writes: 1.');
  expect(tenant.connectors.shop).toEqual({ mcp: { url: `${url}/shop` } });
  expect(requests.filter(({ body }) => body.includes('tools/call'))).toEqual([]);
});

it.each([
  [
    'Postgres',
    () => startSharedState().then(({ databaseUrl, sql }) => ({ url: databaseUrl, sql })),
  ],
  ...(hasMariaDb ? [['MySQL', startMariaDb] as const] : []),
] as const)(
  "lists a %s database's tables, and keeps its address out of the file",
  async (kind, start) => {
    const { url, sql } = await start();
    await sql(`CREATE TABLE a_staff (id int, iban text, remark text, unit_price int);
    INSERT INTO a_staff VALUES (1, 'x', 'Write to eva@example.com', 5)`);
    const { said, tenant } = await connect([url, '--name', 'dwh']);
    expect(said).toContain(`Found a ${kind} database`);
    expect(said).toMatch(
      /ok +dwh\.from_a_staff +rows sampled: 1\n[^]*not masked: .*price[^]*export DWH_URL=/,
    );
    expect(tenant.connectors.dwh.sql).toEqual({
      url: '${DWH_URL}',
      tables: expect.arrayContaining(['a_staff']),
    });
    expect(tenant.roles.dwh_reader).toMatchObject({
      mask: { iban: 'token' },
      maskText: { email: 'redact' },
    });
  },
);

describeCap('on CAP', () => {
  it('finds both versions of OData', async () => {
    const { v2, v4 } = await startCap({ orders: 3 });
    const results = await Promise.all([connect([`${v2}/$metadata`]), connect([`${v4}/`])]);
    expect(results.map(({ tenant, said }) => tenant?.connectors ?? said)).toEqual([
      { purchasing: { odata: v2 } },
      { purchasing: { odata: v4 } },
    ]);
    for (const { said } of results)
      expect(said).toMatch(/ok +purchasing\.list_orders +rows sampled: 3/);
  });
});
