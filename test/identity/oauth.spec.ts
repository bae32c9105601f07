import {
  Client,
  type OAuthClientProvider,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { CookieClient } from '../support/cookie-client.js';
import { startIdentityProvider } from '../support/identity-provider.js';
import { keysFor, Stack } from '../support/stack.js';

const DESKTOP = { client_id: 'desktop', redirect_uris: ['http://127.0.0.1/signed-in'] };

let stack: Stack;
let idp: Awaited<ReturnType<typeof startIdentityProvider>>;

beforeAll(async () => {
  const staff = { groups: ['staff'] };
  idp = await startIdentityProvider({ ana: staff, bo: staff, cy: staff }, [
    { ...DESKTOP, token_endpoint_auth_method: 'none' },
  ]);
  const configAt = (url: string) => ({
    tenants: {
      acme: {
        keys: keysFor({ root: ['admin'], app: ['seller', 'assistant'] }),
        signIn: idp.signIn(
          { staff: { roles: ['seller'] } },
          { mcpUrl: `${url}/mcp`, mcpScopes: ['api'] },
        ),
        roles: {
          seller: { read: ['crm.*'], writeUnattended: ['crm.*'] },
          assistant: { actFor: ['*'] },
        },
        agents: { helper: {} },
      },
      other: { signIn: idp.signIn({ staff: {} }, { audience: 'other', mcpScopes: ['else'] }) },
    },
  });
  stack = await Stack.start(configAt('https://bx.example'));
  expect(await stack.reconfigure(configAt(stack.url))).toBe('reloaded');
});

describe('MCP sign-in', () => {
  it('takes the official client from the bare address to a tool call, with a token for /mcp alone', async () => {
    const kept: Record<string, any> = {};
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
    const authorization = `Bearer ${kept.tokens.access_token}`;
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
