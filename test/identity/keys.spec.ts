import { BxClient } from '@bx/client';
import type { Cell, NewKey } from '@bx/contract';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { Identity1798156800021 } from '../../migrations/1798156800021-identity.js';
import { itInBrowser, startBrowser } from '../console/browser.js';
import { runBx } from '../support/bx-process.js';
import { CookieClient } from '../support/cookie-client.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startIdentityProvider } from '../support/identity-provider.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { stockSystem } from '../support/stock-system.js';
import { moveOn } from '../support/waits.js';

const ONE_SIGNER = 'bx.stock.create_move(body={"count": 1})';
const TWO_SIGNERS = 'bx.stock.update_part(id=1, body={"price": 11})';
const TOMORROW = new Date(Date.now() + 86_400_000).toISOString();
const EVERYTHING = ['admin', 'analyst'];

let provider: Awaited<ReturnType<typeof startIdentityProvider>>;
let stock: Awaited<ReturnType<typeof stockSystem>>;
let tenants: Record<string, { keys: object[] }>;
let stack: Stack;

beforeAll(async () => {
  provider = await startIdentityProvider({ lin: { groups: ['it'] }, max: { groups: ['it'] } });
  stock = await stockSystem();
  const common = {
    connectors: { stock: stock.connector },
    roles: { analyst: { read: ['stock.*'], write: ['stock.*'] } },
    agents: { buyer: {} },
  };
  const acme = {
    ...common,
    keys: [
      ...keysFor({ bo: EVERYTHING, ana: ['analyst'], al: ['approver'] }),
      { subject: 'old', secret: secretOf('old'), expiresAt: '2020-01-31' },
    ],
    signIn: provider.signIn({ it: { roles: EVERYTHING } }),
    approvals: { rules: [{ name: 'Prices', operations: ['stock.update_part'], people: 2 }] },
  };
  const strict = {
    ...common,
    keys: keysFor({ sam: ['admin'], sue: ['approver'] }),
    approvals: { keysCountAsTheirMaker: true },
  };
  const small = { keys: keysFor({ solo: ['admin'] }) };
  tenants = { acme, strict, small };
  stack = await Stack.start({ tenants });
});

async function keyBy(
  maker: BxClient,
  subject: string,
  roles: string[],
  more: Partial<NewKey> = {},
) {
  const { id, secret = '' } = await maker.createKey({ subject, roles, ...more });
  return Object.assign(new BxClient(stack.url, secret, { retries: 0 }), { id, secretText: secret });
}

async function ask(client: BxClient, code = ONE_SIGNER) {
  return client.execute((await client.createSession('buyer')).id, code);
}

async function signedIn(key: string, browser = new CookieClient(stack.url)) {
  expect((await browser.api('POST /v1/auth/key', { key })).status).toBe(200);
  return browser;
}

const approve = (client: BxClient, cell: Cell) =>
  client.decide(cell.approvalId!, { approve: true });
const statusOf = async (browser: CookieClient) => (await browser.api('GET /v1/me')).status;
const expire = (id: string) =>
  stack.sql('UPDATE api_keys SET expires_at = now() WHERE id = $1', [id]);

describe('whoever makes a key', () => {
  it('cannot approve their request with it, with a key made by it, or with its cookie or link', async () => {
    const lin = new BxClient(stack.url, await provider.accessToken('lin'));
    const cell = await ask(lin);
    const child = await keyBy(lin, 'child', ['admin']);
    const grandchild = await keyBy(child, 'al', ['approver']);
    for (const client of [child, grandchild]) {
      await expect(approve(client, cell)).rejects.toThrow('You count as lin');
      expect((await client.getApproval(cell.approvalId!)).viewer?.obstacle).toBe('own_request');
    }

    const linked = new CookieClient(stack.url);
    await linked.send((await grandchild.request<{ path: string }>('POST', '/v1/auth/links')).path);
    expect(await statusOf(linked)).toBe(200);
    for (const browser of [linked, await signedIn(child.secretText)]) {
      const route = `POST /v1/approvals/${cell.approvalId}/decision`;
      expect((await browser.api(route, { approve: true })).json.code).toBe('forbidden');
    }
    // Making a key in Al's name has taken nothing from Al.
    expect((await approve(stack.as('al'), cell)).status).toBe('approved');
    expect((await moveOn(lin, cell)).status).toBe('succeeded');
  });

  it('cannot approve or settle what was asked with it, but the holder of another such key can', async () => {
    const bo = stack.as('bo');
    const [ida, bob] = [await keyBy(bo, 'ida', ['analyst']), await keyBy(bo, 'bob', ['approver'])];
    const cell = await ask(ida);
    await expect(approve(bo, cell)).rejects.toThrow('own request');
    stock.faults.push('lose reply');
    await approve(bob, cell);

    const { status, approvalId } = await moveOn(ida, cell);
    expect(status).toBe('in_doubt');
    const settle = (client: BxClient) =>
      client.request('POST', `/v1/approvals/${approvalId}/settlement`, {
        body: { outcome: 'happened' },
      });
    await expect(settle(bo)).rejects.toThrow('own request');
    expect(await settle(bob)).toMatchObject({ status: 'happened' });
  });

  it('gives one signature with it, whichever signs first', async () => {
    const bo = stack.as('bo');
    const second = await keyBy(bo, 'second', ['approver']);
    for (const [first, next] of [
      [bo, second],
      [second, bo],
    ] as const) {
      const cell = await ask(stack.as('ana'), TWO_SIGNERS);
      expect((await approve(first, cell)).status).toBe('pending');
      await expect(approve(next, cell)).rejects.toMatchObject({ code: 'already_decided' });
      await approve(stack.as('al'), cell);
      expect((await moveOn(bo, cell)).status).toBe('succeeded');
    }
  });

  it('counts as every key of theirs, if the tenant says so', async () => {
    const sam = stack.as('sam');
    const cell = await ask(await keyBy(sam, 'one', ['analyst']));
    await expect(approve(await keyBy(sam, 'two', ['approver']), cell)).rejects.toThrow(
      'own request',
    );
    expect((await approve(stack.as('sue'), cell)).status).toBe('approved');
  });

  it('is found in the audit log for keys from an earlier release', async () => {
    const makers = 'SELECT subject, made_by FROM api_keys ORDER BY seq';
    const expected = await stack.sql(makers);
    expect(expected).toContainEqual({ subject: 'al', made_by: ['child', 'lin'] });
    const migrated = await stack.withConnection(async (client) => {
      await client.query(`BEGIN; DROP TABLE aliases, refused_uses;
        ALTER TABLE api_keys DROP expires_at, DROP made_by, DROP account, DROP account_claim`);
      await new Identity1798156800021().up(client as never);
      return (await client.query(makers)).rows;
    });
    expect(migrated).toEqual(expected);
  });
});

describe('a key that expires', () => {
  it('ends with its cookies and its waiting cell', async () => {
    const temp = await keyBy(stack.as('bo'), 'temp', ['analyst'], { expiresAt: TOMORROW });
    const [browser, cell] = [await signedIn(temp.secretText), await ask(temp)];
    await expire(temp.id);

    await expect(temp.catalog()).rejects.toThrow('This API key has expired.');
    expect(await statusOf(browser)).toBe(401);
    expect((await moveOn(stack.as('bo'), cell)).status).toBe('cancelled');
    expect((await stack.as('bo').keys()).find(({ id }) => id === temp.id)?.status).toBe('expired');
  });

  it('takes its signature with it, though its holder has another key', async () => {
    const bo = stack.as('bo');
    const signer = await keyBy(bo, 'signer', ['approver'], { expiresAt: TOMORROW });
    await keyBy(bo, 'signer', ['approver']);
    const cell = await ask(stack.as('ana'), TWO_SIGNERS);
    await approve(signer, cell);
    await expire(signer.id);
    await approve(stack.as('al'), cell);
    expect((await moveOn(bo, cell)).status).toBe('waiting_approval');
  });

  it('can come from the config or the command line', async () => {
    await expect(stack.as('old').catalog()).rejects.toThrow('has expired');
    const env = { BX_URL: stack.url, BX_API_KEY: secretOf('bo') };
    const create = (when: string) =>
      runBx(['keys', 'create', 'cli', '--roles', 'analyst', '--expires', when, '--json'], { env });
    const { createdAt, expiresAt } = JSON.parse((await create('90d')).stdout);
    expect((Date.parse(expiresAt) - Date.parse(createdAt)) / 86_400_000).toBeCloseTo(90);
    expect((await create('soon')).stderr).toContain('--expires must be like 90d');
  });

  it.each([
    ['2020-01-31T00:00:00Z', 'has passed'],
    ['2090-01-31T00:00:00', 'with its zone'],
    ['2090-02-30', 'must be a date'],
  ])('is not made for %s', async (expiresAt, problem) => {
    await expect(keyBy(stack.as('bo'), 'x', [], { expiresAt })).rejects.toThrow(problem);
  });
});

describe('uses of what was revoked', () => {
  const recordsOf = async (subject: string) =>
    (await stack.as('bo').audit({ kind: 'key.refused', subject })).map(({ detail }) => detail);

  it('are recorded at once, and then counted', async () => {
    const gone = await keyBy(stack.as('bo'), 'gone', []);
    const browser = await signedIn(gone.secretText);
    const { path } = await gone.request<{ path: string }>('POST', '/v1/auth/links');
    await stack.as('bo').revokeKey(gone.id);

    await expect(gone.catalog()).rejects.toThrow('revoked');
    await Promise.allSettled(Array.from({ length: 40 }, () => gone.catalog()));
    await statusOf(browser);
    await new CookieClient(stack.url).send(path);
    const record = (uses: number) => ({ id: gone.id, reason: 'revoked', uses });
    expect(await recordsOf('gone')).toEqual([record(1)]);

    await stack.sql('UPDATE refused_uses SET due_at = now()');
    await eventually(async () => (await recordsOf('gone')).length > 1);
    expect(await recordsOf('gone')).toEqual([record(1), record(42)]);
  });

  it("include a revoked person's tokens, and expired keys", async () => {
    const max = new BxClient(stack.url, await provider.accessToken('max'));
    await stack.as('bo').revokeKey((await max.request<{ keyId: string }>('GET', '/v1/me')).keyId);
    await Promise.allSettled([max.catalog(), stack.as('old').catalog()]);
    expect(await recordsOf('max')).toMatchObject([{ reason: 'revoked', uses: 1 }]);
    expect((await recordsOf('old'))[0]).toMatchObject({ reason: 'expired' });
  });

  it('include those of a key that has since left the config', async () => {
    const sam = stack.as('sam');
    await sam.revokeKey((await sam.keys()).find(({ subject }) => subject === 'sue')!.id);
    const strict = { ...tenants.strict, keys: keysFor({ sam: ['admin'] }) };
    expect(await stack.reconfigure({ tenants: { ...tenants, strict } })).toBe('reloaded');
    await expect(stack.as('sue').catalog()).rejects.toThrow('revoked');
    expect(await sam.audit({ kind: 'key.refused' })).toMatchObject([{ subject: 'sue' }]);
  });
});

describe('signing in again', () => {
  it.each<[string, (browser: CookieClient) => Promise<unknown>]>([
    ['with a key of another tenant', (browser) => signedIn(secretOf('sam'), browser)],
    [
      'with a link',
      async (browser) => browser.send((await stack.http('al', 'POST /v1/auth/links')).json.path),
    ],
    [
      'at the provider',
      async (browser) => {
        const answer = await browser.visitProvider('lin');
        // A browser holds a SameSite=Strict cookie back when another site sends it here.
        browser.cookies.delete('bx_sign_in');
        await browser.send(answer);
      },
    ],
  ])("%s ends that browser's earlier sign-in, and no other", async (_how, signInAgain) => {
    const [browser, other] = [await signedIn(secretOf('ana')), await signedIn(secretOf('ana'))];
    const copy = new CookieClient(stack.url);
    copy.cookies.set('bx_sign_in', browser.cookies.get('bx_sign_in')!);
    await browser.api('POST /v1/auth/key', { key: 'wrong' });
    expect(await statusOf(copy)).toBe(200);
    await signInAgain(browser);
    expect(await Promise.all([copy, browser, other].map(statusOf))).toEqual([401, 200, 200]);
  });

  itInBrowser(
    "does so in a real browser that another site's link sent to the provider",
    async () => {
      const page = await (await startBrowser(stack.url)).withKey('bo', 'keys');
      await page.getByRole('row', { name: /old.*Expired/ }).waitFor();
      const copy = new CookieClient(stack.url);
      copy.cookies.set('bx_sign_in', (await page.context().cookies())[0]!.value);
      const portal = await serve((_request, response) => {
        response.setHeader('content-type', 'text/html');
        return `<link rel="icon" href="data:,"><a href="${stack.url}/v1/auth/oidc/start?tenant=acme">bx</a>`;
      });

      await page.goto(portal.url.replace('127.0.0.1', 'localhost'));
      await page.getByRole('link').click();
      await page.getByLabel('Account').fill('lin');
      // The provider is on bx's own site here, so the browser would send what it otherwise holds back.
      await page.context().clearCookies({ name: 'bx_sign_in' });
      expect(await statusOf(copy)).toBe(200);
      await page.getByRole('button', { name: 'Sign in' }).click();
      await page.waitForURL(`${stack.url}/console/**`);
      expect(await statusOf(copy)).toBe(401);
    },
  );
});

describe('the last administrator', () => {
  it('cannot be revoked, nor in favour of one that expires sooner, nor by two at once', async () => {
    const solo = stack.as('solo');
    const own = (await solo.keys())[0]!.id;
    await expect(solo.revokeKey(own)).rejects.toThrow('This is the last administrator.');
    const brief = await keyBy(solo, 'brief', ['admin'], { expiresAt: TOMORROW });
    await expect(brief.revokeKey(own)).rejects.toThrow('expires sooner');
    await solo.revokeKey(brief.id);

    const admins = await Promise.all([1, 2, 3, 4].map((n) => keyBy(solo, `a${n}`, ['admin'])));
    await solo.revokeKey(own);
    const outcomes = await Promise.allSettled(admins.map((admin) => admin.revokeKey(admin.id)));
    expect(outcomes.filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: { code: 'conflict' } },
    ]);
  });
});
