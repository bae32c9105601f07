import { BxClient } from '@bx/client';
import { keys } from '@bx/governance';
import { SEALED } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { CookieClient } from '../support/cookie-client.js';
import { secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';
import { openDatabase } from '../support/stored-data.js';
import { DIRECTORY_ID, startVendor } from '../support/vendor-providers.js';

const NAMES = ['ana', 'bob', 'cy', 'dee', 'eli', 'fay', 'gil', 'hal', 'ida', 'jo', 'kim', 'lou'];
const MANY = Array.from({ length: 250 }, (_, n) => `group-${n}`);
const groups = Object.fromEntries(NAMES.map((name) => [name, ['staff']]));

type Tenant = 'entra' | 'okta' | 'graph';
let vendors: Record<Tenant, Awaited<ReturnType<typeof startVendor>>>;
let stack: Stack;

beforeAll(async () => {
  const stock = await stockSystem();
  vendors = {
    entra: await startVendor('entra', groups),
    okta: await startVendor('okta', groups),
    graph: await startVendor('entra', groups),
  };
  const settings = { graph: { directory: vendors.graph.url, audience: 'api://graph-bx' } };
  const tenantOf = (name: Tenant) => ({
    keys: [{ subject: 'root', roles: ['admin'], secret: secretOf(name) }],
    signIn: { oidc: vendors[name].oidc(name === 'graph' ? settings.graph : {}) },
    connectors: { stock: stock.connector },
    roles: { analyst: { read: ['stock.*'], write: ['stock.*'] } },
    agents: { buyer: {} },
  });
  stack = await Stack.start({
    tenants: { entra: tenantOf('entra'), okta: tenantOf('okta'), graph: tenantOf('graph') },
  });
});

async function byToken(tenant: Tenant, name: string, changes = {}) {
  const audience = tenant === 'graph' && { aud: 'api://graph-bx' };
  const token = await vendors[tenant].accessToken(name, { ...audience, ...changes });
  return new BxClient(stack.url, token, { retries: 0 });
}

async function inBrowser(tenant: Tenant, name: string) {
  const browser = new CookieClient(stack.url);
  expect(await browser.signIn(name, `tenant=${tenant}`)).toBe('/console/');
  return browser;
}

const me = (client: BxClient) => client.request<Record<string, unknown>>('GET', '/v1/me');
const meIn = async (browser: CookieClient) => (await browser.api('GET /v1/me')).json;

async function requestBy(client: BxClient) {
  const { id } = await client.createSession('buyer');
  return (await client.execute(id, 'bx.stock.update_part(id=1, body={"price": 11})')).approvalId!;
}

describe.each(['entra', 'okta'] as const)('at %s', (tenant) => {
  it('a person cannot approve in the browser what they asked for with a token, but a colleague can', async () => {
    const id = await requestBy(await byToken(tenant, 'ana'));
    const decide = async (name: string) =>
      (await inBrowser(tenant, name)).api(`POST /v1/approvals/${id}/decision`, { approve: false });
    expect((await decide('ana')).json.detail).toBe('Nobody decides on their own request.');
    expect((await decide('bob')).json.status).toBe('rejected');
  });

  it('a person has one entry, whichever token comes first, and if both come at once', async () => {
    const first = await meIn(await inBrowser(tenant, 'cy'));
    expect(await me(await byToken(tenant, 'cy'))).toMatchObject({
      keyId: first.keyId,
      subject: first.subject,
    });

    const tokens = await Promise.all(['a', 'b', 'c'].map((sub) => byToken(tenant, 'dee', { sub })));
    const found = await Promise.all(tokens.map(me));
    expect(new Set(found.map(({ keyId }) => keyId)).size).toBe(1);
    expect(found[0]!.keyId).not.toBe(first.keyId);
  });

  it("a key under a person's other name is that person too", async () => {
    await inBrowser(tenant, 'eli');
    const id = await requestBy(await byToken(tenant, 'eli'));
    const subject = vendors[tenant].subsOf('eli')[1]!;
    const { secret } = await stack.as(tenant).createKey({ subject, roles: ['approver'] });
    await expect(new BxClient(stack.url, secret!).decide(id, { approve: true })).rejects.toThrow(
      'own request',
    );
  });

  /** The entry that earlier releases made for each `sub`. */
  async function storedEarlier(sub: string, revokedAt?: Date) {
    const db = await openDatabase(stack.databaseUrl, stack.keyring);
    const sql = db.tenant(tenant);
    const sealed = [
      keys.sealAttributes(sql),
      SEALED.claims.seal(sql, tenant, { groups: ['staff'] }),
    ];
    await db.close();
    const [{ id }] = await stack.sql(
      `INSERT INTO api_keys (tenant, secret_sha256, issuer, subject, roles, source, sealed_attributes, sealed_claims, claims_issued_at, revoked_at)
       VALUES ($1, '\\x01'::bytea || sha256($4), $2, $3, '{analyst,approver}', 'oidc', $6, $7, '2020-01-01', $5)
       RETURNING id`,
      [
        tenant,
        vendors[tenant].issuer,
        sub,
        Buffer.from(`${vendors[tenant].issuer}\n${sub}`),
        revokedAt,
        ...sealed,
      ],
    );
    return id;
  }

  it('two entries from an earlier release become one, with the sessions and requests of both', async () => {
    const subs = vendors[tenant].subsOf('fay');
    const ids = [await storedEarlier(subs[0]!), await storedEarlier(subs[1]!)];
    // A token with `sub` alone finds only its own entry, as every token once did.
    const asEarlier = (sub?: string) =>
      byToken(tenant, 'fay', { sub, oid: undefined, uid: undefined });
    const session = await (await asEarlier(subs[0])).createSession('buyer');
    const request = await requestBy(await asEarlier(subs[1]));

    const [browser, token] = [await inBrowser(tenant, 'fay'), await byToken(tenant, 'fay')];
    expect([(await me(token)).keyId, (await meIn(browser)).keyId]).toEqual([ids[0], ids[0]]);
    const { sessionId } = await token.getApproval(request);
    const listed = (await browser.api('GET /v1/sessions')).json.items;
    expect(listed.map(({ id }: { id: string }) => id)).toEqual([sessionId, session.id]);
    await expect(token.decide(request, { approve: true })).rejects.toThrow('own request');
    expect((await token.getApproval(request)).status).toBe('pending');
    expect(await stack.as(tenant).audit({ kind: 'sign_in.merged' })).toMatchObject([
      { detail: { keyId: ids[0], absorbed: { keyId: ids[1], subject: subs[1] } } },
    ]);
  });

  it('someone who was revoked under either name stays revoked', async () => {
    const subs = vendors[tenant].subsOf('gil');
    await storedEarlier(subs[0]!);
    await storedEarlier(subs[1]!, new Date());
    for (const changes of [{}, { groups: undefined }]) {
      await expect(me(await byToken(tenant, 'gil', changes))).rejects.toThrow('revoked');
    }
    expect(await new CookieClient(stack.url).signIn('gil', `tenant=${tenant}`)).toContain(
      'error=access_revoked',
    );
  });
});

it("a login that Okta has given to someone new does not lead to its last holder's entry", async () => {
  await me(await byToken('okta', 'hal'));
  await expect(me(await byToken('okta', 'hal', { uid: '00unew' }))).rejects.toThrow(
    'belongs to another account',
  );
});

it("Entra's v1 access tokens are accepted for the configured directory alone", async () => {
  const from = (directory: string) =>
    byToken('entra', 'ida', { iss: `https://sts.windows.net/${directory}/` }).then(me);
  expect((await from(DIRECTORY_ID)).keyId).toBe(
    (await meIn(await inBrowser('entra', 'ida'))).keyId,
  );
  await expect(from('another-directory')).rejects.toThrow('No tenant accepts');
});

describe('more groups than fit in a token', () => {
  it('are refused with advice, and the roles of earlier groups go', async () => {
    const earlier = await inBrowser('entra', 'jo');
    groups.jo = MANY;
    await expect(me(await byToken('entra', 'jo'))).rejects.toThrow('signIn.oidc.directory');
    expect((await meIn(earlier)).status).toBe(401);
    expect(await new CookieClient(stack.url).signIn('jo', 'tenant=entra')).toContain(
      'error=too_many_groups',
    );
    const flagged = await byToken('entra', 'bob', { groups: undefined, hasgroups: true });
    await expect(me(flagged)).rejects.toThrow('too many groups');
    expect(vendors.entra.requestsElsewhere).toEqual([]);
  });

  it('are looked up in the configured directory, once for each token', async () => {
    const lookups = () =>
      vendors.graph.requests.filter(({ url }) => url.pathname.includes('users'));
    groups.kim = [...MANY, 'staff'];
    const browser = await inBrowser('graph', 'kim');
    expect((await meIn(browser)).roles).toEqual(['analyst', 'approver']);

    groups.kim = [...MANY, 'admins'];
    const token = await byToken('graph', 'kim');
    await Promise.all([me(token), me(token)]);
    expect((await me(token)).roles).toEqual(['admin']);
    expect((await meIn(browser)).roles).toEqual(['admin']);
    expect([lookups().length, vendors.graph.requestsElsewhere]).toEqual([2, []]);
  });

  it('let nobody in while the directory is down or refuses', async () => {
    groups.lou = [...MANY, 'staff'];
    const [earlier, token] = [await inBrowser('graph', 'lou'), await byToken('graph', 'lou')];
    vendors.graph.state.graphStatus = 503;
    await expect(me(token)).rejects.toMatchObject({ code: 'provider_unavailable' });
    vendors.graph.state.graphStatus = 403;
    await expect(me(token)).rejects.toThrow('GroupMember.Read.All');
    expect((await meIn(earlier)).status).toBe(401);
    vendors.graph.state.graphStatus = 200;
    expect((await me(token)).roles).toEqual(['analyst', 'approver']);
  });
});
