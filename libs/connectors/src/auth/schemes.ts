import type { AuthConfig, OAuthConfig } from '@bx/config';
import { type Invocation, NotSentError } from '@bx/plugin';
import type { ConnectorHost } from '../connector-host.js';
import { type JwtSigner, signIdentity } from './identity-jwt.js';
import type { UserOAuth } from './personal-grants.js';
import type { RefreshTokenAuth } from './rotating-token.js';
import { TokenCache } from './token-cache.js';
import type { AccessToken, TokenEndpoint } from './token-endpoint.js';

const SUBJECT_TOKEN_TTL_S = 60;

/** One way of proving who calls: a secret, and where in the request it goes. */
export interface Scheme {
  location: 'header' | 'query';
  name: string;
  /** What precedes the secret, as `Bearer ` does. */
  prefix?: string;
  secretFor(invocation: Invocation): Promise<string> | string;
  /** It is a person's, so there is none while the connector loads. */
  isPersonal?: boolean;
  /** Other secrets that the system knows, and so could repeat. */
  related?: string[];
  /** Drops a token that the system refused. */
  discard?(invocation: Invocation, secret: string): void;
  close?(): Promise<void>;
}

export interface SchemeContext {
  connector: string;
  endpointOf(client: OAuthConfig): TokenEndpoint;
  host?: ConnectorHost;
}

export function schemeOf(auth: AuthConfig, context: SchemeContext): Scheme {
  switch (auth.type) {
    case 'apiKey':
      return {
        location: auth.query ? 'query' : 'header',
        name: auth.query ?? auth.header ?? 'X-API-Key',
        secretFor: () => auth.key,
      };
    case 'basic':
      return {
        ...inHeader('Authorization'),
        prefix: 'Basic ',
        secretFor: () => Buffer.from(`${auth.username}:${auth.password}`).toString('base64'),
        // Some systems take an API key as the user's name, with no password.
        related: [auth.password || auth.username],
      };
    case 'bearer':
      return { ...inHeader('Authorization'), secretFor: () => auth.token };
    case 'jwt':
      return jwt(auth, context);
    case 'clientCredentials': {
      const endpoint = context.endpointOf(auth);
      return oauth(auth, () => endpoint.grant({ grant_type: 'client_credentials' }));
    }
    case 'refreshToken':
      return refreshToken(auth, context);
    case 'tokenExchange':
      return tokenExchange(auth, context);
    case 'user-oauth':
      return userOAuth(auth, context);
  }
}

function jwt(auth: Extract<AuthConfig, { type: 'jwt' }>, { host }: SchemeContext): Scheme {
  const signer: JwtSigner | undefined = auth.secret
    ? { alg: 'HS256', kid: auth.keyId, key: Buffer.from(auth.secret) }
    : host?.identityKey();
  return {
    ...inHeader(auth.header),
    secretFor: (invocation) => signIdentity(signer ?? needsProxy(), auth, invocation),
  };
}

function refreshToken(auth: RefreshTokenAuth, context: SchemeContext): Scheme {
  const chain = context.host?.rotatingToken(auth, context.endpointOf(auth));
  const scheme = oauth(auth, (_invocation, spent) => (chain ?? needsProxy()).next(spent));
  return {
    ...scheme,
    async close() {
      await scheme.close?.();
      await chain?.save();
    },
  };
}

/** RFC 8693. Each subject gets a token of their own, so the system applies its own rights too. */
function tokenExchange(
  auth: Extract<AuthConfig, { type: 'tokenExchange' }>,
  context: SchemeContext,
): Scheme {
  const { host } = context;
  const endpoint = context.endpointOf(auth);
  const signer = host?.identityKey();
  const claims = {
    issuer: auth.issuer,
    audience: auth.subjectAudience ?? auth.tokenUrl,
    ttlSeconds: SUBJECT_TOKEN_TTL_S,
  };
  const exchange = async (invocation: Invocation): Promise<AccessToken> =>
    endpoint.grant({
      grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
      subject_token: await signIdentity(signer ?? needsProxy(), claims, invocation),
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      ...(auth.audience && { audience: auth.audience }),
    });
  return oauth(auth, exchange, ({ subject, actor }) => JSON.stringify([subject, actor]));
}

function userOAuth(auth: UserOAuth, context: SchemeContext): Scheme {
  // The person has chosen the scope by then, and asking for more than that would be refused.
  const endpoint = context.endpointOf({ ...auth, scope: undefined });
  const grants = context.host?.personalGrants(context.connector, auth, endpoint);
  const grantIds = new WeakMap<Invocation, string>();
  return {
    ...inHeader(auth.header),
    isPersonal: true,
    async secretFor(invocation) {
      const { value, grantId } = await (grants ?? needsProxy()).tokenFor(invocation.subject);
      grantIds.set(invocation, grantId);
      return value;
    },
    discard: (invocation, token) => grants?.discard(grantIds.get(invocation) ?? '', token),
    close: async () => grants?.close(),
  };
}

function oauth(
  auth: OAuthConfig,
  obtain: (invocation: Invocation, spent?: string) => Promise<AccessToken>,
  holderOf: (invocation: Invocation) => string = () => '',
): Scheme {
  const cache = new TokenCache();
  return {
    ...inHeader(auth.header),
    secretFor: (invocation) =>
      cache.get(holderOf(invocation), (spent) => obtain(invocation, spent)),
    discard: (invocation, token) => cache.discard(holderOf(invocation), token),
    close: () => cache.settled(),
  };
}

function inHeader(name: string): Pick<Scheme, 'location' | 'name' | 'prefix'> {
  return { location: 'header', name, prefix: /^authorization$/i.test(name) ? 'Bearer ' : '' };
}

function needsProxy(): never {
  throw new NotSentError('needs_proxy', 'Only a running proxy has the keys for this kind of auth.');
}
