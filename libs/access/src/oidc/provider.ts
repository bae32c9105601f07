import type { OidcConfig } from '@bx/config';
import { BxError, messageOf, rootMessageOf } from '@bx/errors';
import { createRemoteJWKSet, errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import * as client from 'openid-client';
import { refusal } from '../identity.js';
import { claimAt } from './claims.js';
import type { Statement } from './people.js';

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

/** One OpenID provider. It is first contacted when it is needed, so bx starts without it. */
export class Provider {
  private discovery: Promise<Discovered> | undefined;

  constructor(readonly config: OidcConfig) {}

  async authorizationUrl({ redirectUri, state, nonce, verifier }: Challenge): Promise<string> {
    const { server } = await this.discovered();
    return client.buildAuthorizationUrl(server, {
      redirect_uri: redirectUri,
      scope: [...new Set(['openid', ...this.config.scopes])].join(' '),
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
      const tokens = await client.authorizationCodeGrant(server, url, {
        expectedState: challenge.state,
        expectedNonce: challenge.nonce,
        pkceCodeVerifier: challenge.verifier,
      });
      const claims = tokens.claims();
      if (!claims) throw refusal('sign_in_refused', 'The provider sent no ID token.');
      if (this.isComplete(claims) || !server.serverMetadata().userinfo_endpoint) return claims;
      return {
        ...(await client.fetchUserInfo(server, tokens.access_token, claims.sub)),
        ...claims,
      };
    } catch (cause) {
      if (isUnreachable(cause)) throw this.outage(cause);
      const why = (cause as { error?: string }).error ?? rootMessageOf(cause);
      throw refusal('sign_in_refused', `The sign-in at the provider failed: ${why}`, cause);
    }
  }

  async verifyAccessToken(token: string): Promise<Statement> {
    const { server, signingKeys } = await this.discovered();
    const { payload } = await jwtVerify<Statement>(token, signingKeys, {
      issuer: server.serverMetadata().issuer,
      audience: this.config.audience ?? [],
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

  /** Many providers leave claims out of the ID token, and give them only at the UserInfo endpoint. */
  private isComplete(claims: Statement): boolean {
    const { subjectClaim, groupsClaim, attributeClaims } = this.config;
    const needed = [subjectClaim, groupsClaim, ...attributeClaims.values()];
    return needed.every((name) => claimAt(claims, name) !== undefined);
  }

  private discovered(): Promise<Discovered> {
    return (this.discovery ??= discover(this.config).catch((cause: unknown) => {
      this.discovery = undefined;
      throw this.outage(cause);
    }));
  }

  private outage(cause: unknown): BxError {
    const message = `The identity provider at ${this.config.issuer} cannot be used: ${rootMessageOf(cause)}`;
    return new BxError('provider_unavailable', message, { cause });
  }
}

async function discover({ issuer, clientId, clientSecret }: OidcConfig): Promise<Discovered> {
  const authenticate: client.ClientAuth = (server, ...rest) => {
    if (!clientSecret) return client.None()(server, ...rest);
    const takesBasic =
      server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
    const method = takesBasic ? client.ClientSecretBasic : client.ClientSecretPost;
    return method(clientSecret)(server, ...rest);
  };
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
