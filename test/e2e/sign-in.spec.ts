import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { BxClient } from '@bx/client';
import { meSchema } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { SignJWT, UnsecuredJWT } from 'jose';
import { BxProcess } from '../support/bx-process.js';
import { CookieClient } from '../support/cookie-client.js';
import { eventually } from '../support/eventually.js';
import { deadUrl, serve } from '../support/http-server.js';
import { type Accounts, startIdentityProvider } from '../support/identity-provider.js';
import { startModelServer } from '../support/model-server.js';
import { atEnd } from '../support/scratch.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';

const buyer = (name: string) => ({ preferred_username: name, groups: ['buyers'], region: 'EU' });
const accounts: Accounts = {
  ...Object.fromEntries(['lin', 'kim', 'max', 'ida', 'tom'].map((name) => [name, buyer(name)])),
  guest: { ...buyer('guest'), groups: ['visitors', 'admin'] },
  impostor: buyer('lin'),
};
const GROUPS = { buyers: { roles: ['analyst'], attributes: { limit: 500 } } };
const SHARED_SETTINGS = { BX_TRUSTED_PROXIES: '127.0.0.1', BX_SECRET_KEY: secretOf('platform') };
const KEYS = { ana: ['analyst'], bo: ['admin'], cy: ['analyst'], dee: ['admin'], eli: [] };

let provider: Awaited<ReturnType<typeof startIdentityProvider>>;
let model: Awaited<ReturnType<typeof startModelServer>>;
let stock: Awaited<ReturnType<typeof stockSystem>>;
let configWith: (changes?: { groups?: typeof GROUPS; keys?: Record<string, string[]> }) => object;
let stack: Stack;

beforeAll(async () => {
  [provider, model, stock] = await Promise.all([
    startIdentityProvider(accounts),
    startModelServer(),
    stockSystem(),
  ]);
  const claims = { subjectClaim: 'preferred_username', attributeClaims: { region: 'region' } };
  const unreachable = provider.signIn({ all: {} }, { issuer: await deadUrl() });
  configWith = ({ groups = GROUPS, keys = KEYS } = {}) => ({
    models: { default: { baseUrl: model.url, model: 'stand-in' } },
    tenants: {
      acme: {
        keys: keysFor(keys),
        signIn: provider.signIn(groups, claims),
        connectors: { stock: stock.connector },
        roles: { analyst: { read: ['stock.*'], write: ['stock.*'] } },
        agents: { buyer: {} },
      },
      globex: { signIn: unreachable },
    },
  });
  stack = await Stack.start(configWith(), { env: SHARED_SETTINGS });
});

async function signedIn(account: string) {
  const browser = new CookieClient(stack.url);
  expect(await browser.signIn(account)).toBe('/console/');
  return browser;
}

async function signedInByKey(subject: string) {
  const browser = new CookieClient(stack.url);
  expect((await browser.api('POST /v1/auth/key', { key: secretOf(subject) })).status).toBe(200);
  return browser;
}

const me = (browser: CookieClient) => browser.api('GET /v1/me');
const withBearer = (secret: string, url = stack.url, headers = {}) =>
  new CookieClient(url).api('GET /v1/me', undefined, {
    authorization: `Bearer ${secret}`,
    ...headers,
  });

describe('sign-in by OIDC', () => {
  it('maps groups and claims to roles and attributes, and returns to the page that was wanted', async () => {
    const browser = new CookieClient(stack.url);
    const returnTo = '/console/audit?subject=a%20b';
    expect(
      await browser.signIn('lin', `tenant=acme&returnTo=${encodeURIComponent(returnTo)}`),
    ).toBe(returnTo);
    expect(meSchema.strict().parse((await me(browser)).json)).toMatchObject({
      tenant: 'acme',
      subject: 'lin',
      roles: ['analyst'],
      attributes: { limit: 500, region: 'EU' },
      can: { approve: false, audit: false, administer: false },
      method: 'oidc',
    });
    expect(await stack.as('bo').audit({ kind: 'sign_in.succeeded', subject: 'lin' })).toHaveLength(
      1,
    );
    expect(await stack.everythingStored()).not.toContain(browser.cookies.get('bx_sign_in'));
  });

  it("keeps a person's runs theirs from one sign-in to the next", async () => {
    model.script({ calls: ['bx.stock.get_part(id=1)["price"]'] }, { text: 'Done.' });
    const { json: run } = await (
      await signedIn('lin')
    ).api('POST /v1/runs', { agent: 'buyer', goal: 'Price?' });
    expect(run).toMatchObject({ subject: 'lin', status: 'succeeded', cells: [{ value: 10 }] });
    expect((await (await signedIn('lin')).api(`GET /v1/runs/${run.id}`)).status).toBe(200);
    expect((await (await signedIn('kim')).api(`GET /v1/runs/${run.id}`)).status).toBe(404);
  });

  it.each([
    ['guest', 'no_roles'],
    ['impostor', 'sign_in_refused'],
    ['nobody', 'sign_in_refused'],
  ])('refuses %s with %s', async (account, error) => {
    const browser = new CookieClient(stack.url);
    expect(await browser.signIn(account)).toBe(`/console/sign-in?error=${error}`);
    expect((await me(browser)).status).toBe(401);
  });

  it("takes the provider's answer only in the browser that asked, and only once", async () => {
    const [asker, other] = [new CookieClient(stack.url), new CookieClient(stack.url)];
    const answer = await asker.visitProvider('lin');
    await other.visitProvider('kim');
    expect((await other.send(answer)).location).toContain('error=sign_in_expired');

    const pending = [...asker.cookies].find(([name]) => name.startsWith('bx_pending_sign_in'))!;
    expect((await asker.send(answer)).location).toBe(`${stack.url}/console/`);
    other.cookies.set(...pending);
    expect((await other.send(answer)).location).toContain('error=sign_in_refused');
  });

  it('keeps abandoned sign-ins from filling the cookie header', async () => {
    const browser = new CookieClient(stack.url);
    for (let tab = 0; tab < 30; tab++) await browser.send('/v1/auth/oidc/start?tenant=acme');
    expect([...browser.cookies].join().length).toBeLessThan(5000);
    expect(await browser.signIn('lin')).toBe('/console/');
  });

  it.each([
    '//elsewhere.example',
    'https://elsewhere.example/console',
    '/console.example',
    '/console/\n',
  ])('does not return to %j', async (returnTo) => {
    const query = new URLSearchParams({ tenant: 'acme', returnTo });
    expect((await new CookieClient(stack.url).send(`/v1/auth/oidc/start?${query}`)).status).toBe(
      400,
    );
  });

  it('says when the provider cannot be reached', async () => {
    const browser = new CookieClient(stack.url);
    const { providers } = (await browser.api('GET /v1/auth/methods')).json;
    expect((await browser.send(providers[1].startUrl)).location).toContain(
      'error=provider_unavailable',
    );
  });

  it("follows the provider's newest word about groups, in every browser", async () => {
    const earlier = await signedIn('ida');
    accounts.ida!.groups = [];
    expect(await new CookieClient(stack.url).signIn('ida')).toContain('error=no_roles');
    expect((await me(earlier)).status).toBe(401);
  });
});

describe('a person who is revoked', () => {
  it('loses their sign-in, tokens, open stream and their waiting write, until reinstated', async () => {
    const browser = await signedIn('max');
    const { keyId } = (await me(browser)).json;
    const session = (await browser.api('POST /v1/sessions', { agent: 'buyer' })).json;
    const code = 'bx.stock.update_part(id=1, body={"price": 11})';
    const cell = (await browser.api(`POST /v1/sessions/${session.id}/cells`, { code })).json;
    expect(cell.status).toBe('waiting_approval');

    const cookie = `bx_sign_in=${browser.cookies.get('bx_sign_in')}`;
    const stream = await fetch(`${stack.url}/v1/cells/${cell.id}/events`, { headers: { cookie } });

    await stack.as('bo').revokeKey(keyId);
    await expect(stream.text()).rejects.toThrow('terminated');
    expect((await me(browser)).status).toBe(401);
    expect((await withBearer(await provider.accessToken('max'))).status).toBe(401);
    expect(await new CookieClient(stack.url).signIn('max')).toContain('error=access_revoked');
    await stack.http('bo', `POST /v1/approvals/${cell.approvalId}/decision`, { approve: true });
    await eventually(async () =>
      /failed|cancelled/.test((await stack.as('bo').getCell(cell.id)).status),
    );
    expect(stock.applied).toEqual([]);

    await stack.as('bo').reinstateKey(keyId);
    expect((await me(browser)).status).toBe(401);
    expect((await me(await signedIn('max'))).json.keyId).toBe(keyId);
  });
});

describe('an access token', () => {
  const now = () => Math.floor(Date.now() / 1000);
  const claimsWith = (changes = {}) => ({
    ...buyer('tom'),
    sub: 'tom',
    iss: provider.issuer,
    aud: provider.audience,
    iat: now(),
    exp: now() + 60,
    ...changes,
  });
  const signed = (changes = {}, key: KeyObject = provider.privateKey) =>
    new SignJWT(claimsWith(changes)).setProtectedHeader({ alg: 'RS256', kid: 'test' }).sign(key);

  it('stands for the same person as their sign-in', async () => {
    const session = await new BxClient(stack.url, await provider.accessToken('tom')).createSession(
      'buyer',
    );
    expect((await (await signedIn('tom')).api(`GET /v1/sessions/${session.id}`)).status).toBe(200);
    expect((await withBearer(await signed())).json).toMatchObject({
      subject: 'tom',
      method: 'oidc',
    });
  });

  it.each<[string, () => Promise<string> | string]>([
    ['has expired', () => signed({ exp: now() - 60 })],
    ['never expires', () => signed({ exp: undefined })],
    ['is for another API', () => provider.accessToken('tom', 'https://other.example')],
    ['is an ID token', () => signed({ aud: 'bx' })],
    ['names no groups', () => signed({ groups: undefined })],
    ['is bound to a key', () => signed({ cnf: { jkt: 'x' } })],
    [
      'has the wrong signature',
      () => signed({}, generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey),
    ],
    ['has no signature', () => new UnsecuredJWT(claimsWith()).encode()],
    ['is not JSON', () => 'eyJh.b.c'],
  ])('is refused if it %s', async (_what, token) => {
    expect((await withBearer(await token())).json).toMatchObject({
      status: 401,
      code: 'unauthorized',
    });
  });

  it('makes bx contact no issuer but the configured one', async () => {
    const stranger = await serve(() => ({}));
    expect((await withBearer(await signed({ iss: stranger.url }))).status).toBe(401);
    expect(stranger.requests).toEqual([]);
  });

  it('does not bring back what a newer one took away', async () => {
    await withBearer(await signed({ region: 'US', iat: now() + 5 }));
    expect((await withBearer(await signed())).json.attributes.region).toBe('US');
  });
});

describe('a cookie', () => {
  it('is hidden from scripts and other sites, and bound to its host over HTTPS', async () => {
    const cookieWith = async (headers = {}) =>
      (
        await new CookieClient(stack.url).api(
          'POST /v1/auth/key',
          { key: secretOf('ana') },
          headers,
        )
      ).headers.get('set-cookie');
    expect(await cookieWith()).toMatch(/^bx_sign_in=[\w.-]+; Path=\/; HttpOnly; SameSite=Strict$/);
    expect(await cookieWith({ 'x-forwarded-proto': 'https' })).toMatch(
      /^__Host-bx_sign_in=.*; Secure/,
    );
  });

  it('changes nothing without its own CSRF token', async () => {
    const [browser, other] = [await signedInByKey('ana'), await signedInByKey('ana')];
    const create = (headers = {}) => browser.api('POST /v1/sessions', { agent: 'buyer' }, headers);
    for (const token of ['', other.csrfToken]) {
      expect((await create({ 'x-csrf-token': token })).json).toMatchObject({
        status: 403,
        code: 'csrf_failed',
      });
    }
    expect((await create()).status).toBe(201);
  });

  it("is not given to another site's form", async () => {
    const form = { 'content-type': 'text/plain; application/json' };
    const { status } = await new CookieClient(stack.url).api(
      'POST /v1/auth/key',
      { key: secretOf('ana') },
      form,
    );
    expect(status).toBe(403);
  });

  it('is no bearer token, and is dead after sign-out even if it was copied', async () => {
    const browser = await signedIn('kim');
    const copy = browser.cookies.get('bx_sign_in')!;
    expect((await withBearer(copy)).status).toBe(401);
    expect((await browser.api('POST /v1/auth/sign-out')).json.providerUrl).toContain(
      provider.issuer,
    );
    expect(browser.cookies.has('bx_sign_in')).toBe(false);
    browser.cookies.set('bx_sign_in', copy);
    expect((await me(browser)).status).toBe(401);
  });

  it('lasts while it is used, and ends when idle or old', async () => {
    const [idle, old] = [await signedInByKey('ana'), await signedInByKey('ana')];
    const age = (browser: CookieClient, change: string) =>
      stack.sql(`UPDATE sign_ins SET ${change} WHERE secret_sha256 = sha256($1)`, [
        browser.cookies.get('bx_sign_in'),
      ]);
    for (const [minutes, status] of [
      [40, 200],
      [40, 200],
      [61, 401],
    ]) {
      await age(idle, `used_at = used_at - interval '${minutes} minutes'`);
      expect((await me(idle)).status).toBe(status);
    }
    await age(old, `expires_at = expires_at - interval '8 hours'`);
    expect((await me(old)).status).toBe(401);
  });
});

describe('a sign-in link', () => {
  it('works once, not from another site, and cannot be made with a cookie', async () => {
    const { path } = (await stack.http('bo', 'POST /v1/auth/links')).json;
    const browser = new CookieClient(stack.url);
    expect((await browser.send(path, { headers: { 'sec-fetch-site': 'cross-site' } })).status).toBe(
      403,
    );
    expect((await browser.send(path)).location).toBe(`${stack.url}/console/`);
    expect((await me(browser)).json).toMatchObject({ subject: 'bo', can: { administer: true } });
    expect((await browser.api('POST /v1/auth/links')).status).toBe(403);
    expect((await new CookieClient(stack.url).send(path)).location).toContain(
      'error=sign_in_expired',
    );
  });
});

describe('failed attempts', () => {
  const from = (address: string) => ({ 'x-forwarded-for': address });

  it('are limited across orchestrators, without stopping those who cannot be guessing', async () => {
    const second = new BxProcess(['serve', 'orchestrator'], {
      env: {
        ...SHARED_SETTINGS,
        BX_CONFIG: stack.configPath,
        BX_PORT: '0',
        DATABASE_URL: `postgres://bx@localhost:5432/postgres?host=${stack.dataDir}/run`,
        REDIS_URL: `${stack.dataDir}/run/redis.sock`,
      },
    });
    atEnd(() => second.stop());
    const [urls, guesser] = [[stack.url, await second.url()], from('192.0.2.1')];
    const tryKey = (key: string, url: string) =>
      new CookieClient(url).api('POST /v1/auth/key', { key }, guesser);
    const { secret = '' } = await stack.as('bo').createKey({ subject: 'service', roles: [] });
    await withBearer(secretOf('ana'), stack.url, guesser);

    for (let n = 0; n < 20; n++) expect((await tryKey('wrong', urls[n % 2]!)).status).toBe(401);
    for (const url of urls) {
      const { status, headers } = await tryKey(secretOf('bo'), url);
      expect([status, Number(headers.get('retry-after')) > 200]).toEqual([429, true]);
    }
    await second.stop();
    expect((await withBearer(secretOf('bo'), stack.url, guesser)).status).toBe(429);
    expect((await withBearer(secretOf('ana'), stack.url, guesser)).status).toBe(200);
    expect((await withBearer(secret, stack.url, guesser)).status).toBe(200);
    expect((await withBearer(secretOf('bo'), stack.url, from('192.0.2.2'))).status).toBe(200);

    await stack.sql(`UPDATE failed_attempts SET at = at - interval '5 minutes'`);
    expect((await tryKey(secretOf('bo'), stack.url)).status).toBe(200);
  });

  it('count once for a program that repeats one wrong key, and each time for one that guesses', async () => {
    const statusOf = async (secret: string) =>
      (await withBearer(secret, stack.url, from('192.0.2.3'))).status;
    for (let n = 0; n < 25; n++) expect(await statusOf('outdated')).toBe(401);
    for (let n = 0; n < 19; n++) expect(await statusOf(`guess ${n}`)).toBe(401);
    expect(await statusOf('one more')).toBe(429);
  });
});

describe('a changed config', () => {
  it('reaches keys, their cookies and people at once', async () => {
    const [removed, demoted, person] = [
      await signedInByKey('cy'),
      await signedInByKey('dee'),
      await signedIn('lin'),
    ];
    const groups = { buyers: { roles: ['auditor'], attributes: { limit: 9 } } };
    expect(await stack.reconfigure(configWith({ groups, keys: { dee: [], fay: ['admin'] } }))).toBe(
      'reloaded',
    );

    expect([(await me(removed)).status, (await withBearer(secretOf('cy'))).status]).toEqual([
      401, 401,
    ]);
    expect((await me(demoted)).json.roles).toEqual([]);
    expect((await withBearer(secretOf('fay'))).json.roles).toEqual(['admin']);
    expect((await me(person)).json).toMatchObject({
      roles: ['auditor'],
      attributes: { limit: 9, region: 'EU' },
    });
  });
});
