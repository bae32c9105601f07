import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { jest } from '@jest/globals';
// @ts-expect-error oidc-provider ships no types.
import Provider from 'oidc-provider';
import { atEnd } from './scratch.js';

const CLIENT = { clientId: 'bx', clientSecret: 'a secret of the client' };
const AUDIENCE = 'https://bx.example/api';

// oidc-provider's own pages load a font from the internet.
const LOGIN_PAGE = `<!doctype html><html lang="en"><title>Acme sign-in</title>
<form method="post"><label>Account <input name="login" autofocus></label><button>Sign in</button></form>`;

/** Claims by account name. Tests may change them while the provider runs. */
export type Accounts = Record<string, Record<string, unknown>>;

/**
 * A real OpenID provider on loopback. Put `signIn(groups)` in a tenant's config. Its login page has
 * the field "Account" and the button "Sign in". `bx` may be on any port of 127.0.0.1.
 */
export async function startIdentityProvider(accounts: Accounts, clients: object[] = []) {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => {
    server.close();
    server.closeAllConnections();
  });
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

  // It warns that it keeps its state in memory, which is what a test wants.
  const warnings = jest.spyOn(console, 'warn').mockImplementation(() => undefined);
  const provider = new Provider(issuer, {
    jwks: { keys: [{ ...privateKey.export({ format: 'jwk' }), kid: 'test' }] },
    cookies: { keys: [randomUUID()] },
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.clientSecret,
        // Only a native client's loopback address matches on any port.
        application_type: 'native',
        redirect_uris: ['http://127.0.0.1/v1/auth/oidc/callback'],
      },
      ...clients.map((client) => ({
        application_type: 'native',
        grant_types: ['authorization_code', 'refresh_token'],
        ...client,
      })),
    ],
    pkce: { required: () => true },
    claims: { openid: ['sub'], profile: ['preferred_username', 'groups', 'region'] },
    ttl: {
      AccessToken: 600,
      Grant: 600,
      IdToken: 600,
      RefreshToken: 600,
      Interaction: 600,
      Session: 600,
    },
    features: {
      devInteractions: { enabled: false },
      revocation: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: 'api', accessTokenFormat: 'jwt' }),
      },
    },
    // Each works once, and using one twice ends the whole grant.
    rotateRefreshToken: true,
    extraTokenClaims: (_context: unknown, token: { accountId: string }) =>
      accounts[token.accountId],
    findAccount: (_context: unknown, sub: string) =>
      accounts[sub] && { accountId: sub, claims: () => ({ sub, ...accounts[sub] }) },
  });

  warnings.mockRestore();

  async function interact(request: IncomingMessage, response: ServerResponse) {
    const { params } = await provider.interactionDetails(request, response);
    if (request.method === 'GET')
      return response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);

    const accountId = new URLSearchParams(await text(request)).get('login') ?? '';
    if (!accounts[accountId])
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    if (params.resource) grant.addResourceScope(params.resource, 'api');
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }

  const answer = provider.callback();
  server.on('request', (request, response) =>
    request.url?.startsWith('/interaction/')
      ? interact(request, response)
      : answer(request, response),
  );

  return {
    issuer,
    provider,
    /** For tokens that the provider would never issue. Its id is `test`. */
    privateKey,
    audience: AUDIENCE,

    signIn(groups: Record<string, { roles?: string[]; attributes?: object }>, more = {}) {
      return { oidc: { issuer, ...CLIENT, audience: AUDIENCE, label: 'Acme', groups, ...more } };
    },

    async accessToken(accountId: string, audience = AUDIENCE): Promise<string> {
      const resourceServer = new provider.ResourceServer(audience, {
        audience,
        accessTokenFormat: 'jwt',
        scope: 'api',
      });
      const client = await provider.Client.find(CLIENT.clientId);
      return new provider.AccessToken({ accountId, client, resourceServer, scope: 'api' }).save();
    },
  };
}
