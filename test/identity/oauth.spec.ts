import { readFileSync } from 'node:fs';
import { ConnectorHosts } from '@bx/connectors';
import { type Cell, hasEnded } from '@bx/contract';
import { Keyring } from '@bx/runtime';
import { beforeAll, describe, expect, it } from '@jest/globals';
import {
  Client,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { Credentials } from '../../libs/connectors/src/auth/credentials.js';
import { CookieClient } from '../support/cookie-client.js';
import { eventually } from '../support/eventually.js';
import { serve } from '../support/http-server.js';
import { startIdentityProvider } from '../support/identity-provider.js';
import { tenantOf } from '../support/rights.js';
import { keysFor, secretOf, Stack } from '../support/stack.js';
import { openDatabase } from '../support/stored-data.js';

const DESKTOP = { client_id: 'desktop', redirect_uris: ['http://127.0.0.1/signed-in'] };

const CRM = { client_id: 'crm', client_secret: 'the secret of the crm client' };

let config: { tenants: { acme: object } };
let crm: Awaited<ReturnType<typeof serve>>;
let refreshes = 0;
let stack: Stack;
let idp: Awaited<ReturnType<typeof startIdentityProvider>>;

beforeAll(async () => {
  const staff = { groups: ['staff'] };
  idp = await startIdentityProvider({ ana: staff, bo: staff, cy: staff }, [
    { ...DESKTOP, token_endpoint_auth_method: 'none' },
    { ...CRM, redirect_uris: ['http://127.0.0.1/v1/grants/callback/crm'] },
  ]);
  idp.provider.on('refresh_token.consumed', () => refreshes++);
  // It asks the provider whose token it got, and repeats the token, as some systems do.
  crm = await serve(async ({ headers: { authorization = '' } }, response) => {
    const answer = await fetch(`${idp.issuer}/me`, { headers: { authorization } });
    if (!answer.ok) return void response.writeHead(401).end();
    return { owner: ((await answer.json()) as { sub: string }).sub, authorization };
  });
  const auth = {
    ...{ type: 'user-oauth', clientId: CRM.client_id, clientSecret: CRM.client_secret },
    ...{ authorizeUrl: `${idp.issuer}/auth`, tokenUrl: `${idp.issuer}/token` },
    ...{ revokeUrl: `${idp.issuer}/token/revocation`, scope: 'openid offline_access' },
    authorizeParameters: { prompt: 'consent' },
  };
  const http = {
    get_me: { effect: 'read', method: 'GET', path: '/me' },
    add_note: { effect: 'write', method: 'POST', path: '/notes' },
  };
  const configAt = (url: string) => ({
    tenants: {
      acme: {
        keys: keysFor({ root: ['admin'], app: ['seller', 'assistant'] }),
        signIn: idp.signIn(
          { staff: { roles: ['seller'] } },
          { mcpUrl: `${url}/mcp`, mcpScopes: ['api'] },
        ),
        connectors: { crm: { baseUrl: crm.url, http, auth: { ...auth, bxUrl: url } } },
        approvals: { holdMs: 0 },
        roles: {
          seller: { read: ['crm.*'], writeUnattended: ['crm.*'] },
          assistant: { actFor: ['*'] },
        },
        agents: { helper: { languages: ['python', 'javascript'] } },
      },
      other: { signIn: idp.signIn({ staff: {} }, { audience: 'other', mcpScopes: ['else'] }) },
    },
  });
  stack = await Stack.start(configAt('https://bx.example'));
  expect(await stack.reconfigure((config = configAt(stack.url)))).toBe('reloaded');
});

describe('MCP sign-in', () => {
  it('takes the official client from the bare address to a tool call, with a token for /mcp alone', async () => {
    const kept: {
      tokens?: Parameters<OAuthClientProvider['saveTokens']>[0];
      discovery?: OAuthDiscoveryState;
      verifier: string;
      url: string;
    } = { verifier: '', url: '' };
    const authProvider: OAuthClientProvider = {
      redirectUrl: DESKTOP.redirect_uris[0],
      clientMetadata: DESKTOP,
      clientInformation: () => ({ client_id: DESKTOP.client_id }),
      tokens: () => kept.tokens,
      saveTokens: (tokens) => void (kept.tokens = tokens),
      codeVerifier: () => kept.verifier,
      saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
      discoveryState: () => kept.discovery,
      saveDiscoveryState: (state) => void (kept.discovery = state),
      redirectToAuthorization: (url) => void (kept.url = url.href),
    };
    const transport = () =>
      new StreamableHTTPClientTransport(new URL(`${stack.url}/mcp?agent=helper`), { authProvider });
    const newClient = () => new Client({ name: 'desktop', version: '1' });

    const first = transport();
    await expect(newClient().connect(first)).rejects.toThrow(UnauthorizedError);
    const back = new URL(await new CookieClient(stack.url).logIn('ana', kept.url));
    await first.finishAuth(back.searchParams);

    const client = newClient();
    await client.connect(transport());
    const result = await client.callTool({ name: 'execute', arguments: { code: '6 * 7' } });
    await client.close();
    expect(result.structuredContent).toMatchObject({ value: 42 });
    expect((await stack.http('root', 'GET /v1/sessions')).json.items[0].subject).toBe('ana');
    const authorization = `Bearer ${kept.tokens!.access_token}`;
    expect((await stack.http('', 'GET /v1/me', undefined, { authorization })).status).toBe(401);
  });

  it("refuses another resource's token, and points to the metadata of the tenant that is named", async () => {
    const authorization = `Bearer ${await idp.accessToken('ana', 'https://elsewhere.example/mcp')}`;
    const { status, headers } = await stack.http(
      '',
      'POST /mcp?tenant=other',
      {},
      { authorization },
    );
    const path = '/.well-known/oauth-protected-resource/mcp?tenant=';
    expect([status, headers.get('www-authenticate')]).toEqual([
      401,
      `Bearer error="invalid_token", resource_metadata="${stack.url}${path}other", scope="else"`,
    ]);
    expect((await stack.http('', `GET ${path}other`)).json).toMatchObject({
      resource: `${stack.url}/mcp`,
      authorization_servers: [idp.issuer],
    });
    expect((await stack.http('', `GET ${path}none`)).status).toBe(404);
  });
});

describe("each person's own grant", () => {
  const READ = 'me = bx.crm.get_me()\nprint(me["owner"], me["authorization"])';
  const browsers: Record<string, CookieClient> = {};
  const tokensSent = () => crm.requests.map(({ headers }) => headers.authorization!.slice(7));

  async function browserOf(name: string) {
    if (!browsers[name]) await (browsers[name] = new CookieClient(stack.url)).signIn(name);
    return browsers[name];
  }

  async function execFor(onBehalfOf: string, code: string) {
    await browserOf(onBehalfOf);
    const { id } = (await stack.http('app', 'POST /v1/sessions', { agent: 'helper', onBehalfOf }))
      .json;
    return (await stack.http('app', `POST /v1/sessions/${id}/cells`, { code })).json;
  }

  /** Resolves to where the provider sends the browser back. */
  async function consent(name: string, link: string) {
    const { location } = await (await browserOf(name)).send(link);
    return new CookieClient(stack.url).logIn(name, location);
  }

  const ended = (id: string) =>
    eventually(async () => {
      const { json } = await stack.http('app', `GET /v1/cells/${id}`);
      return hasEnded(json.status) && json;
    });

  async function connect(name: string, cell: Cell) {
    // A restart moves bx to another port.
    const pathOf = (url: string) => url.replace(/^http:..[^/]+/, '');
    const back = await consent(name, pathOf(String(cell.requests![0]!.arguments.url)));
    expect((await browsers[name]!.send(pathOf(back))).status).toBe(200);
    return ended(cell.id);
  }

  it('waits for the one person whom the link is for, and then calls as them', async () => {
    const cell = await execFor('ana', READ);
    expect(cell).toMatchObject({
      status: 'waiting_input',
      requests: [{ kind: 'grant', name: 'crm', arguments: { subject: 'ana' } }],
    });
    const { url } = cell.requests[0].arguments;
    const bo = await browserOf('bo');
    const asApp = { headers: { authorization: `Bearer ${secretOf('app')}` } };
    expect((await new CookieClient(stack.url).send(url)).location).toContain(
      '/console/sign-in?next=',
    );
    expect((await new CookieClient(stack.url).send(url, asApp)).status).toBe(403);
    expect((await bo.send(url)).status).toBe(403);
    const passedOn = await new CookieClient(stack.url).logIn(
      'bo',
      (await browsers.ana!.send(url)).location,
    );
    expect((await bo.send(passedOn)).status).toBe(403);

    const forged = new URL(await consent('ana', url));
    forged.searchParams.set('code', 'wrong');
    expect((await browsers.ana!.send(forged.href)).json.detail).toContain('invalid_grant');
    expect(crm.requests).toEqual([]);

    expect((await connect('ana', cell)).stdout).toBe('ana Bearer [credential]\n');
    expect((await execFor('ana', READ)).status).toBe('succeeded');
  });

  it('refreshes once for many calls that find the token spent, and keeps tokens out of all records', async () => {
    await (await idp.provider.AccessToken.find(tokensSent().at(-1))).destroy();
    const code = `await Promise.all([1, 2, 3, 4, 5, 6].map(() => bx.crm.getMe()))`;
    const { id } = (
      await stack.http('app', 'POST /v1/sessions', { agent: 'helper', onBehalfOf: 'ana' })
    ).json;
    const { json } = await stack.http('app', `POST /v1/sessions/${id}/cells`, {
      code,
      language: 'javascript',
    });
    expect([json.status, refreshes]).toEqual(['succeeded', 1]);

    const trail = await stack.http('root', 'GET /v1/audit?limit=1000');
    const everything = [await stack.dump(), trail.text, stack.process.stderr].join();
    for (const token of tokensSent()) expect(everything).not.toContain(token);
  });

  it('refreshes once among proxies that share only the database, under a new secret key too', async () => {
    const rotated = new Keyring('a newer key', [
      readFileSync(`${stack.dataDir}/platform.secret`, 'utf8').trim(),
    ]);
    const db = await openDatabase(stack.databaseUrl, stack.keyring);
    const settings = tenantOf(config.tenants.acme).connectors.get('crm') as never;
    const proxies = [stack.keyring, stack.keyring, rotated].map((keyring) => {
      const host = new ConnectorHosts(db, keyring, undefined as never, undefined as never).of(
        'acme',
      );
      return new Credentials('crm', settings, host);
    });
    const invocation = { tenant: 'acme', subject: 'ana', callId: '' };
    const proofs = (among: Credentials[]) =>
      Promise.all(among.map((one) => one.proofFor(invocation)));

    const before = refreshes;
    const both = proxies.slice(0, 2);
    for (const proof of await proofs(both)) proof.discard();
    await proofs(both);
    const tokens = (await proofs(proxies)).map(({ headers }) => headers.authorization);
    expect([new Set(tokens).size, refreshes - before]).toEqual([1, 1]);
    await Promise.all([...proxies, db].map((one) => one.close()));
  });

  it('asks again, in the same cell, when the provider has ended the grant', async () => {
    const token = await idp.provider.AccessToken.find(tokensSent().at(-1));
    await idp.provider.RefreshToken.revokeByGrantId(token.grantId);
    await token.destroy();
    const cell = await execFor('ana', READ);
    expect((await connect('ana', cell)).status).toBe('succeeded');
  });

  it('is listed and revoked by its owner alone, at the provider too', async () => {
    const [ana, bo] = [browsers.ana!, browsers.bo!];
    const { items } = (await ana.api('GET /v1/grants')).json;
    expect(items).toMatchObject([{ connector: 'crm', subject: 'ana' }]);
    expect(await stack.as('root').grants({ subject: 'ana' })).toEqual(items);
    expect((await bo.api('GET /v1/grants')).json.items).toEqual([]);
    expect((await bo.api('GET /v1/grants?subject=ana')).status).toBe(403);
    expect((await bo.api(`DELETE /v1/grants/${items[0].id}`)).status).toBe(404);

    expect((await ana.api(`DELETE /v1/grants/${items[0].id}`)).status).toBe(204);
    expect((await execFor('ana', READ)).status).toBe('waiting_input');
    await eventually(async () => (await stack.sql('SELECT FROM connector_tokens')).length === 0);
    expect(await idp.provider.AccessToken.find(tokensSent().at(-1))).toBeUndefined();
  });

  it('fails the call, and sends nothing, when the caller gives up on it', async () => {
    const cell = await execFor('bo', 'bx.crm.add_note()');
    const answer = `POST /v1/requests/${cell.requests[0].id}/answer`;
    expect((await stack.http('app', answer, { result: 'a token' })).status).toBe(400);
    await stack.http('app', answer, { error: 'Declined' });
    expect(await ended(cell.id)).toMatchObject({ error: { code: 'grant_required' }, changes: [] });
  });

  it('holds a write through a kill, and deletes the grant when its person is revoked', async () => {
    const cell = await execFor('cy', 'print(bx.crm.add_note()["owner"])');
    expect(cell.status).toBe('waiting_input');
    await stack.process.stop('SIGKILL');
    stack = await Stack.start(config, { dataDir: stack.dataDir });
    // A killed worker's lease is not waited for.
    await stack.sql(
      'DELETE FROM workers WHERE lease_until < (SELECT max(lease_until) FROM workers)',
    );
    delete browsers.cy;
    expect((await connect('cy', cell)).stdout).toBe('cy\n');
    expect(crm.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);

    const { keyId } = (await browsers.cy!.api('GET /v1/me')).json;
    await stack.http('root', `DELETE /v1/keys/${keyId}`);
    await eventually(async () => (await stack.sql('SELECT FROM connector_tokens')).length === 0);
  });
});
