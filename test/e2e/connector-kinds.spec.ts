import { existsSync, readFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { descendantsOf } from '@bx/sandbox';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { createRemoteJWKSet, jwtVerify } from 'jose';
import pg from 'pg';
import { runBx } from '../support/bx-process.js';
import { thingsAt } from '../support/connector.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { REFERENCE_SERVER } from '../support/mcp-server.js';
import { scratchDir } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { moveOn } from '../support/waits.js';

const dataDir = scratchDir();
const shopUrl = `postgres://bx@localhost:5432/shop?host=${encodeURIComponent(join(dataDir, 'run'))}`;
const held: ServerResponse[] = [];
let holds = false;
let stack: Stack;
let erp: Awaited<ReturnType<typeof serve>>;
let connectors: Record<'erp' | 'hr' | 'shop' | 'tools' | 'odd', object>;

const verify = async (jwt: string, audience: string, tenant = 'acme') => {
  const keys = createRemoteJWKSet(new URL(`${stack.url}/v1/tenants/${tenant}/jwks.json`));
  return (await jwtVerify(jwt, keys, { issuer: 'bx', audience })).payload;
};

function configWith(changes: Partial<typeof connectors> = {}) {
  const analyst = {
    read: ['*'],
    write: ['tools.*', 'erp.*'],
    writeUnattended: ['odd.*', 'hr.*'],
    mask: { humidity: 'redact', iban: 'partial' },
    maskText: { email: 'redact' },
    unmaskable: ['tools.echo', 'tools.get_tiny_image'],
  };
  return {
    tenants: {
      acme: {
        keys: keysFor({ ana: ['analyst'], cy: ['analyst'], al: ['admin'] }),
        connectors: { ...connectors, ...changes },
        roles: { analyst },
        agents: { buyer: {} },
        approvals: { holdMs: 2000 },
      },
      other: { keys: keysFor({ oz: ['admin'] }) },
    },
  };
}

const run = async (code: string, subject = 'ana') =>
  (await stack.session(subject, 'buyer')).exec(code);
const codeOf = async (call: string) =>
  (await run(`code = "ok"\ntry:\n  ${call}\nexcept bx.Error as e:\n  code = e.code\ncode`)).value;
const statusOf = async (name: string) =>
  (await stack.http('al', 'GET /v1/connectors')).json.items.find(
    (one: { name: string }) => one.name === name,
  );
const bx = (...args: string[]) =>
  runBx(args, { env: { BX_URL: stack.url, BX_API_KEY: secretOf('al') } });

beforeAll(async () => {
  erp = await serve((_request, response) => (holds ? void held.push(response) : { ok: true }));
  const exchange = await serve(async ({ body }) => {
    const form = Object.fromEntries(new URLSearchParams(body));
    const { sub } = await verify(form.subject_token!, 'idp');
    return { access_token: `${sub} for ${form.audience} by ${form.grant_type}`, expires_in: 600 };
  });
  const client = { tokenUrl: exchange.url, clientId: 'bx', subjectAudience: 'idp', audience: 'hr' };
  const unruly = join(PACKAGE_ROOT, 'test/support/unruly-mcp-server.js');
  connectors = {
    erp: { ...thingsAt(erp.url), auth: { type: 'jwt', audience: 'erp' } },
    hr: { ...thingsAt(erp.url), auth: { type: 'tokenExchange', ...client } },
    shop: {
      sql: {
        url: shopUrl,
        queries: { bills: 'SELECT * FROM bills WHERE due >= :since ORDER BY id' },
      },
    },
    tools: {
      mcp: { ...REFERENCE_SERVER, trustReadOnlyHints: true },
      operations: { echo: { effect: 'write' } },
    },
    odd: { mcp: { command: process.execPath, args: [unruly], cwd: scratchDir() } },
  };
  stack = await Stack.start(configWith(), { dataDir, env: { ERP_TOKEN: 'another-secret' } });
});

describe('SQL from a cell', () => {
  it('is unavailable while its database is, and then comes by itself', async () => {
    expect(await statusOf('shop')).toMatchObject({
      status: 'unavailable',
      reason: expect.stringContaining('database "shop" does not exist'),
    });
    expect(await codeOf('bx.call("shop.bills", {})')).toBe('upstream_error');

    await stack.sql('CREATE DATABASE shop');
    const shop = new pg.Client(shopUrl);
    await shop.connect();
    await shop.query(`
      CREATE TABLE bills AS
      SELECT 9007199254740992 + n AS id, 0.10 AS total, date '2025-03-30' AS due, 'DE89370400440532013000' AS iban
      FROM generate_series(1, 2500) AS n`);
    await shop.end();
    await eventually(async () => (await statusOf('shop')).status === 'enabled');
  });

  it('is exact, masked and audited', async () => {
    const cell = await run(`import datetime
bills = bx.shop.bills(since=datetime.date(2025, 3, 30))
print(len(bills), repr(sum(b["total"] for b in bills)), bills[0])
print(len(bx.shop.bills.first(3, since="2025-01-01")))`);
    expect(cell.stdout).toBe(
      "2500 Decimal('250.00') {'id': 9007199254740993, 'total': Decimal('0.10'), 'due': '2025-03-30', 'iban': '***3000'}\n3\n",
    );
    const records = await stack.as('al').audit({ cellId: cell.id, operation: 'shop.bills' });
    expect(records.map(({ kind }) => kind)).toEqual(['call', 'call']);
    expect(await stack.everythingStored()).not.toContain('DE89370400440532013000');
  });
});

describe('the reference MCP server from a cell', () => {
  it('is masked and audited', async () => {
    const cell = await run('bx.tools.get_structured_content(location="Chicago")');
    const weather = { temperature: 36, conditions: 'Light rain / drizzle', humidity: '***' };
    expect(cell.value).toEqual(weather);
    const [record] = await stack.as('al').audit({ cellId: cell.id, kind: 'call' });
    expect(record).toMatchObject({ subject: 'ana', operation: 'tools.get_structured_content' });
    expect(JSON.stringify(record!.payload)).toContain(JSON.stringify(weather));
  });

  it('releases prose and files only where a role allows it', async () => {
    expect(await codeOf('bx.tools.get_sum(a=1, b=2)')).toBe('denied');
    const { value } = await run('[isinstance(part, str) for part in bx.tools.get_tiny_image()]');
    expect(value).toEqual([true, false, true]);
  });

  it("knows nothing of the proxy's environment", async () => {
    expect((await run('"ERP_TOKEN" in bx.tools.get_env()')).value).toBe(false);
  });

  it('waits for approval of a write', async () => {
    const cell = await run('bx.tools.echo(message="to " + "bo@example.com")');
    expect(cell.status).toBe('waiting_approval');
    await stack.as('al').decide(cell.approvalId!, { approve: true });
    expect((await moveOn(stack.as('al'), cell)).value).toBe('Echo: to [***]');
  });

  it('asks a person when a server dies during a write', async () => {
    expect((await run('bx.odd.crash()')).status).toBe('in_doubt');
  });
});

describe("the caller's identity", () => {
  const lastToken = () => erp.requests.at(-1)!.headers.authorization!.slice('Bearer '.length);

  it("goes in a JWT that only the tenant's published key verifies", async () => {
    await run('bx.erp.get_thing()');
    expect(await verify(lastToken(), 'erp')).toMatchObject({ sub: 'ana', tenant: 'acme' });
    await expect(verify(lastToken(), 'erp', 'other')).rejects.toThrow('no applicable key');
    expect((await fetch(`${stack.url}/v1/tenants/nobody/jwks.json`)).status).toBe(404);
  });

  it('is exchanged for a token of their own', async () => {
    for (const subject of ['ana', 'cy', 'ana']) {
      await run('bx.hr.get_thing()', subject);
      expect(lastToken()).toBe(
        `${subject} for hr by urn:ietf:params:oauth:grant-type:token-exchange`,
      );
    }
  });
});

describe('the switch', () => {
  it.each([
    ['hr', 'bx.hr.put_thing()'],
    ['tools', 'bx.tools.get_env()'],
    ['shop', 'bx.shop.bills(since="2030-01-01")'],
  ])('stops the very next call to %s', async (name, call) => {
    const sent = erp.requests.length;
    await stack.http('al', `POST /v1/connectors/${name}/disable`);
    expect(await codeOf(call)).toBe('connector_disabled');
    expect(erp.requests).toHaveLength(sent);
    await stack.http('al', `POST /v1/connectors/${name}/enable`);
    expect(await codeOf(call)).toBe('ok');
  });

  it('has stopped a busy loop by the time that it answers', async () => {
    const before = erp.requests.length;
    const loop = codeOf('while True: bx.hr.get_thing()');
    await eventually(() => erp.requests.length > before + 5);
    await stack.http('al', 'POST /v1/connectors/hr/disable');
    const sent = erp.requests.length;
    expect(await loop).toBe('connector_disabled');
    await stack.http('al', 'POST /v1/connectors/hr/enable');
    // One may have been under way.
    expect(erp.requests.length - sent).toBeLessThanOrEqual(1);
  });

  it('works from the command line, and is audited once', async () => {
    await stack.http('al', 'POST /v1/connectors/erp/disable', { reason: '月末 closing' });
    await stack.http('al', 'POST /v1/connectors/erp/disable');
    expect((await bx('connectors')).stdout).toMatch(
      /erp +openapi +2 +disabled +by al; 月末 closing/,
    );
    expect((await bx('connectors', 'enable', 'erp')).stdout).toBe(
      'The erp connector is enabled.\n',
    );

    const records = await stack.as('al').audit({ kind: 'connector.disabled' });
    expect(records.filter(({ detail }) => detail.connector === 'erp')).toMatchObject([
      { subject: 'al', payload: { reason: '月末 closing' } },
    ]);
  });

  it("is only for the tenant's admins", async () => {
    expect((await stack.http('ana', 'POST /v1/connectors/erp/disable')).status).toBe(403);
    expect((await stack.http('oz', 'POST /v1/connectors/erp/disable')).status).toBe(404);
    expect((await stack.http('al', 'POST /v1/connectors/epr/disable')).json.detail).toContain(
      '"erp"',
    );
  });
});

describe('a reload', () => {
  /** The server's id on the host, which it cannot know itself. */
  async function pid() {
    expect((await run('bx.odd.pid()')).error).toBeUndefined();
    const isServer = (id: number) => readFileSync(`/proc/${id}/cmdline`).includes('unruly');
    const [jail] = descendantsOf(stack.process.child.pid!).filter(
      (id) => existsSync(`/proc/${id}`) && isServer(id),
    );
    return descendantsOf(jail!).at(-1)!;
  }
  const withToken = (token: string) => ({
    erp: { ...connectors.erp, auth: { type: 'bearer', token } },
  });

  it('is refused whole if one connector cannot load', async () => {
    const shop = { sql: { url: shopUrl, queries: { bills: 'SELECT * FROM bils' } } };
    expect(await stack.reconfigure(configWith({ shop, ...withToken('unused') }))).toBe('refused');
    expect(stack.process.stderr).toContain('queries.bills');
    expect(await codeOf('bx.shop.bills(since="2030-01-01"); bx.erp.get_thing()')).toBe('ok');
    expect(erp.requests.at(-1)!.headers.authorization).not.toBe('Bearer unused');
  });

  it('lets a call under way finish, sends a waiting write the new way, and keeps what is unchanged', async () => {
    const [before, write] = [await pid(), await run('bx.erp.put_thing()')];
    holds = true;
    const read = run('bx.erp.get_thing()');
    await eventually(() => held.length === 1);
    holds = false;

    expect(await stack.reconfigure(configWith(withToken('new')))).toBe('reloaded');
    held[0]!.end('{"late": true}');
    expect((await read).value).toEqual({ late: true });
    await stack.as('al').decide(write.approvalId!, { approve: true });
    expect((await moveOn(stack.as('al'), write)).status).toBe('succeeded');
    expect(erp.requests.at(-1)).toMatchObject({
      method: 'PUT',
      headers: { authorization: 'Bearer new' },
    });
    expect(await pid()).toBe(before);
  });

  it('turns a connector off, ends its server, and takes it out of the catalog', async () => {
    const running = await pid();
    await stack.reconfigure(configWith({ odd: { ...connectors.odd, enabled: false } }));
    expect(await codeOf('bx.call("odd.pid", {})')).toBe('connector_disabled');
    expect((await stack.http('ana', 'GET /v1/catalog?agent=buyer')).text).not.toContain('odd.pid');
    expect((await stack.http('al', 'POST /v1/connectors/odd/enable')).status).toBe(409);
    await eventually(() => !existsSync(`/proc/${running}`));
  });
});
