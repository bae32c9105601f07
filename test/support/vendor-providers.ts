import {
  createHash,
  createPublicKey,
  generateKeyPairSync,
  randomUUID,
  X509Certificate,
} from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { jwtVerify, SignJWT } from 'jose';
import { type Received, serve } from './http-server.js';

const API_AUDIENCE = 'api://bx';
export const DIRECTORY_ID = '7c1f0a52-3d1e-4b8e-9a55-0d6f2f9b1c11';
export const CLIENT_ID = 'b7a1-console';
const ENTRA_MAX_GROUPS = 200;
const ASSERTION_TYPE = 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer';

/** How the client is registered. The token endpoint refuses any other proof. */
export interface Registration {
  method: string;
  secret?: string;
  /** A certificate, which the assertion must name by thumbprint, or else a key, named by `keyId`. */
  certificate?: string;
  publicKey?: string;
  keyId?: string;
}

const digest = (data: string | Buffer) => createHash('sha256').update(data).digest('base64url');
const usedAssertions = new Set<unknown>();

/** Whether a token request proves, in exactly one way, that it comes from the registered client. */
export async function provesClient({ headers, body, url }: Received, client: Registration) {
  const form = new URLSearchParams(body);
  const [basic, secret, assertion] = [
    headers.authorization,
    form.get('client_secret'),
    form.get('client_assertion'),
  ];
  if ([basic, secret, assertion].filter(Boolean).length > 1) return false;
  if (basic) {
    const pair = atob(basic.slice('Basic '.length)).split(':');
    const [id, given] = pair.map((part) => decodeURIComponent(part.replaceAll('+', ' ')));
    return client.method === 'client_secret_basic' && id === CLIENT_ID && given === client.secret;
  }
  if (form.get('client_id') !== CLIENT_ID) return false;
  if (secret) return client.method === 'client_secret_post' && secret === client.secret;
  if (!assertion) return client.method === 'none';
  if (!client.method.endsWith('_jwt') || form.get('client_assertion_type') !== ASSERTION_TYPE) {
    return false;
  }

  const certificate = client.certificate && new X509Certificate(client.certificate);
  const key = client.secret
    ? Buffer.from(client.secret)
    : createPublicKey(client.certificate ?? client.publicKey!);
  const expected = { issuer: CLIENT_ID, subject: CLIENT_ID, audience: url.origin + url.pathname };
  const verified = await jwtVerify(assertion, key, expected).catch(() => undefined);
  if (!verified) return false;
  const { payload, protectedHeader: header } = verified;
  const isNamed = certificate
    ? header['x5t#S256'] === digest(certificate.raw) && header.alg === 'PS256'
    : header.kid === client.keyId;
  const isNew = !usedAssertions.has(payload.jti);
  usedAssertions.add(payload.jti);
  return isNamed && isNew && payload.exp! <= Date.now() / 1000 + 600;
}

/**
 * Entra ID with Microsoft Graph, or Okta, as far as their tokens differ from plain OpenID Connect.
 * `groups` has each account's groups by its name. Tests may change them, and `state`, while it runs.
 */
export async function startVendor(vendor: 'entra' | 'okta', groups: Record<string, string[]>) {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const state = {
    client: { method: 'client_secret_basic', secret: 'a~secret-of_the.client' } as Registration,
    offered: ['client_secret_post', 'private_key_jwt', 'client_secret_basic', 'client_secret_jwt'],
    graphStatus: 200,
  };
  const base = vendor === 'entra' ? `/${DIRECTORY_ID}/v2.0` : '/oauth2/default';
  const logins = new Map<string, URLSearchParams>();
  const graphToken = randomUUID();
  const elsewhere = await serve(() => ({ value: ['admins'] }));
  const idOf = (name: string) => (vendor === 'entra' ? `object-${name}` : `00u${name}`);
  // Each token is newer than the last, without a test having to wait for the next second.
  let lastIssued = 0;

  function claimsOf(name: string, audience: string, scope = 'profile') {
    const own = groups[name] ?? [];
    if (vendor === 'okta') {
      if (audience === CLIENT_ID) return { sub: idOf(name), groups: own };
      return { sub: `${name}@acme.example`, uid: idOf(name), cid: 'some-tool', groups: own };
    }
    const pointer = {
      _claim_names: { groups: 'src1' },
      _claim_sources: { src1: { endpoint: `${elsewhere.url}/getMemberObjects` } },
    };
    return {
      sub: digest(`${name} ${audience}`),
      ...(scope.includes('profile') && { oid: idOf(name), tid: DIRECTORY_ID }),
      ...(own.length > ENTRA_MAX_GROUPS ? pointer : { groups: own }),
    };
  }

  function sign(claims: object, aud: string) {
    const iat = (lastIssued = Math.max(lastIssued + 1, Math.floor(Date.now() / 1000)));
    return new SignJWT({ iss: issuer, aud, iat, exp: iat + 600, ...claims })
      .setProtectedHeader({ alg: 'RS256', kid: 'one' })
      .sign(privateKey);
  }

  async function grant(request: Received, response: ServerResponse) {
    const refuse = (status: number, error: string) => ((response.statusCode = status), { error });
    if (!(await provesClient(request, state.client))) return refuse(401, 'invalid_client');
    const form = new URLSearchParams(request.body);
    if (form.get('grant_type') === 'client_credentials') {
      if (form.get('scope') !== `${server.url}/.default`) return refuse(400, 'invalid_scope');
      return { token_type: 'Bearer', access_token: graphToken };
    }
    const login = logins.get(form.get('code')!);
    logins.delete(form.get('code')!);
    if (login?.get('code_challenge') !== digest(form.get('code_verifier') ?? '')) {
      return refuse(400, 'invalid_grant');
    }
    const claims = claimsOf(login.get('login')!, CLIENT_ID, login.get('scope')!);
    const id_token = await sign({ ...claims, nonce: login.get('nonce') }, CLIENT_ID);
    return { token_type: 'Bearer', access_token: randomUUID(), id_token };
  }

  function memberGroups({ method, url, headers, body }: Received, response: ServerResponse) {
    const name = /^\/v1\.0\/users\/object-(\w+)\/getMemberGroups$/.exec(url.pathname)?.[1];
    if (!name || method !== 'POST') response.statusCode = 404;
    else if (headers.authorization !== `Bearer ${graphToken}`) response.statusCode = 401;
    else if (typeof JSON.parse(body).securityEnabledOnly !== 'boolean') response.statusCode = 400;
    else response.statusCode = state.graphStatus;
    return response.statusCode === 200 ? { value: groups[name!] } : { error: {} };
  }

  const server = await serve((request, response): unknown => {
    const { pathname, search, searchParams } = request.url;
    const goTo = (location: string) => void response.writeHead(303, { location }).end();
    switch (pathname.replace(base, '')) {
      case '/.well-known/openid-configuration':
        return {
          issuer,
          authorization_endpoint: `${issuer}/authorize`,
          token_endpoint: `${issuer}/token`,
          jwks_uri: `${issuer}/keys`,
          token_endpoint_auth_methods_supported: state.offered,
        };
      case '/keys':
        return { keys: [{ ...publicKey.export({ format: 'jwk' }), kid: 'one' }] };
      case '/authorize':
        return goTo(`login${search}`);
      case '/login':
        return goTo(`resume${search}&${request.body}`);
      case '/resume': {
        const code = randomUUID();
        logins.set(code, searchParams);
        return goTo(
          `${searchParams.get('redirect_uri')}?code=${code}&state=${searchParams.get('state')}`,
        );
      }
      case '/token':
        return grant(request, response);
      default:
        return memberGroups(request, response);
    }
  });
  const issuer: string = server.url + base;

  return {
    url: server.url,
    issuer,
    state,
    requests: server.requests,
    /** What reached the address that a token gives for its groups. */
    requestsElsewhere: elsewhere.requests,
    /** The `sub` of an account's ID tokens, and that of its access tokens. */
    subsOf: (name: string) => [CLIENT_ID, API_AUDIENCE].map((aud) => claimsOf(name, aud).sub),

    oidc: (more = {}) => ({
      issuer,
      clientId: CLIENT_ID,
      clientSecret: state.client.secret,
      audience: API_AUDIENCE,
      groups: { staff: { roles: ['analyst', 'approver'] }, admins: { roles: ['admin'] } },
      ...more,
    }),

    accessToken: (name: string, changes = {}) =>
      sign({ ...claimsOf(name, API_AUDIENCE), ...changes }, API_AUDIENCE),
  };
}
