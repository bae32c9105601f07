import type { OidcConfig } from '@bx/config';
import { BxError, messageOf, rootMessageOf } from '@bx/contract';
import { createRemoteJWKSet, errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import * as client from 'openid-client';
import { refusal } from '../identity.js';
import { otherIssuersOf } from './accounts.js';
import { claimAt, type Statement } from './claims.js';
import { ClientAuthentication, isClientRefused } from './client-authentication.js';
import { GroupDirectory } from './group-overage.js';

const TIMEOUT_SECONDS = 5;
const CLOCK_TOLERANCE_SECONDS = 30;

/** What ties a provider's answer to the browser that asked. */
export interface Challenge {
  redirectUri: string;
  state: string;
  nonce: string;
  verifier: string;
}

interface Discovered {
  server: client.Configuration;
  signingKeys: JWTVerifyGetKey;
}

export function newChallenge(redirectUri: string): Challenge {
  const [state, nonce] = [client.randomState(), client.randomNonce()];
  return { redirectUri, state, nonce, verifier: client.randomPKCECodeVerifier() };
}

/** A token that was given to an MCP client must not open the rest of the API, where it could approve. */
export function audiencesOf({ audience, mcpUrl }: OidcConfig, isForMcp: boolean): string[] {
  return [audience, isForMcp ? mcpUrl : undefined].filter((one) => one !== undefined);
}

/** One OpenID provider. It is first contacted when it is needed, so bx starts without it. */
export class Provider {
  readonly directory: GroupDirectory;
  private readonly authentication: ClientAuthentication;
  private discovery: Promise<Discovered> | undefined;

  constructor(readonly config: OidcConfig) {
    this.authentication = new ClientAuthentication(config);
    this.directory = new GroupDirectory(config.directory, (scope) => this.ownToken(scope));
  }

  async authorizationUrl({ redirectUri, state, nonce, verifier }: Challenge): Promise<string> {
    const { server } = await this.discovered();
    // Without it Entra leaves `oid` out of the ID token, and one person would become two.
    const forEntra = otherIssuersOf(this.config.issuer).length > 0 ? ['profile'] : [];
    return client.buildAuthorizationUrl(server, {
      redirect_uri: redirectUri,
      scope: [...new Set(['openid', ...this.config.scopes, ...forEntra])].join(' '),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
    }).href;
  }

  /** Trades the code in the provider's answer for what it knows of the person. */
  async redeem(challenge: Challenge, answer: URLSearchParams): Promise<Statement> {
    const { server } = await this.discovered();
    try {
      const url = new URL(`${challenge.redirectUri}?${answer.toString()}`);
      const checks = {
        expectedState: challenge.state,
        expectedNonce: challenge.nonce,
        pkceCodeVerifier: challenge.verifier,
      };
      const tokens = await this.authentication.grant(server, () =>
        client.authorizationCodeGrant(server, url, checks),
      );
      const claims = tokens.claims();
      if (!claims) throw refusal('sign_in_refused', 'The provider sent no ID token.');
      if (this.isComplete(claims) || !server.serverMetadata().userinfo_endpoint) return claims;
      return {
        ...(await client.fetchUserInfo(server, tokens.access_token, claims.sub)),
        ...claims,
      };
    } catch (cause) {
      throw this.failure('The sign-in at the provider failed', cause);
    }
  }

  async verifyAccessToken(token: string, isForMcp = false): Promise<Statement> {
    const { server, signingKeys } = await this.discovered();
    const { payload } = await jwtVerify<Statement>(token, signingKeys, {
      issuer: [server.serverMetadata().issuer, ...otherIssuersOf(this.config.issuer)],
      audience: audiencesOf(this.config, isForMcp),
      requiredClaims: ['sub', 'iat', 'exp'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    }).catch((cause: unknown) => {
      if (!isFaultOfToken(cause)) throw this.outage(cause);
      throw refusal('sign_in_refused', `This access token is not valid: ${messageOf(cause)}.`);
    });
    if (payload.cnf) {
      throw refusal('sign_in_refused', 'This access token is bound to a key that bx cannot check.');
    }
    return payload;
  }

  async signOutUrl(): Promise<string | undefined> {
    const { server } = await this.discovered();
    return server.serverMetadata().end_session_endpoint && client.buildEndSessionUrl(server).href;
  }

  /** A token for bx itself, with no person behind it. */
  private async ownToken(scope: string): Promise<string> {
    const { server } = await this.discovered();
    const tokens = await this.authentication
      .grant(server, () => client.clientCredentialsGrant(server, { scope }))
      .catch((cause: unknown) => {
        throw this.failure('The provider gave bx no token for the directory', cause);
      });
    return tokens.access_token;
  }

  /** Many providers leave claims out of the ID token, and give them only at the UserInfo endpoint. */
  private isComplete(claims: Statement): boolean {
    const { subjectClaim, accountClaim = 'sub', groupsClaim, attributeClaims } = this.config;
    const needed = [subjectClaim, accountClaim, groupsClaim, ...attributeClaims.values()];
    return needed.every((name) => claimAt(claims, name) !== undefined);
  }

  private discovered(): Promise<Discovered> {
    return (this.discovery ??= discover(this.config, this.authentication.apply).catch(
      (cause: unknown) => {
        this.discovery = undefined;
        throw this.outage(cause);
      },
    ));
  }

  private failure(what: string, cause: unknown): BxError {
    if (isUnreachable(cause)) return this.outage(cause);
    const why = (cause as { error?: string }).error ?? rootMessageOf(cause);
    const advice = isClientRefused(cause)
      ? " Check the client's id, secret or key, and clientAuth."
      : '';
    return refusal('sign_in_refused', `${what}: ${why}.${advice}`, cause);
  }

  private outage(cause: unknown): BxError {
    const message = `The identity provider at ${this.config.issuer} cannot be used: ${rootMessageOf(cause)}`;
    return new BxError('provider_unavailable', message, { cause });
  }
}

async function discover(
  { issuer, clientId }: OidcConfig,
  authenticate: client.ClientAuth,
): Promise<Discovered> {
  // The config allows plain HTTP only on this host.
  const plainHttp = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
  const server = await client.discovery(new URL(issuer), clientId, undefined, authenticate, {
    timeout: TIMEOUT_SECONDS,
    execute: [...plainHttp, client.enableNonRepudiationChecks],
  });
  const keysUrl = new URL(server.serverMetadata().jwks_uri ?? '');
  return { server, signingKeys: createRemoteJWKSet(keysUrl) };
}

function isUnreachable(error: unknown): boolean {
  const { code } = error as { code?: string };
  const isFetchFailure = error instanceof TypeError && !code;
  return isFetchFailure || code === 'OAUTH_TIMEOUT' || code === 'OAUTH_RESPONSE_IS_NOT_CONFORM';
}

/** jose reports trouble with the provider's key set in errors of its own, too. */
function isFaultOfToken(error: unknown): boolean {
  const ofKeySet = ['ERR_JOSE_GENERIC', 'ERR_JWKS_TIMEOUT', 'ERR_JWKS_INVALID'];
  return error instanceof errors.JOSEError && !ofKeySet.includes(error.code);
}
