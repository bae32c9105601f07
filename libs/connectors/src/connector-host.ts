import { randomUUID } from 'node:crypto';
import type { ProtectionSettings } from '@bx/config';
import type { Invocation } from '@bx/plugin';
import type { Database, Keyring, Logger, Wakeups } from '@bx/runtime';
import { identityKeyOf, type JwtSigner } from './auth/identity-jwt.js';
import { PersonalGrants, type UserOAuth } from './auth/personal-grants.js';
import { configuredChain, type RefreshTokenAuth, RotatingToken } from './auth/rotating-token.js';
import type { TokenEndpoint } from './auth/token-endpoint.js';
import { Turnstile } from './protection/turnstile.js';

/**
 * What the proxy lends to a connector, so that it shares limits and tokens with other proxies.
 * `bx doctor` only looks at connectors, and loads them without one.
 */
export interface ConnectorHost {
  tenant: string;
  /** Signs the JWTs that say who calls. */
  identityKey(): JwtSigner;
  turnstile(connector: string, settings: ProtectionSettings): Turnstile;
  rotatingToken(auth: RefreshTokenAuth, endpoint: TokenEndpoint): RotatingToken;
  personalGrants(connector: string, auth: UserOAuth, endpoint: TokenEndpoint): PersonalGrants;
}

export class ConnectorHosts {
  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly wakeups: Wakeups,
    private readonly log: Logger,
  ) {}

  of(tenant: string): ConnectorHost {
    const { keyring, wakeups, log } = this;
    const sql = this.db.tenant(tenant);
    return {
      tenant,
      identityKey: () => identityKeyOf(keyring, tenant),
      turnstile: (connector, settings) => new Turnstile(connector, settings, sql, wakeups, log),
      rotatingToken: (auth, endpoint) =>
        new RotatingToken(configuredChain(tenant, auth), endpoint, sql, keyring),
      personalGrants: (connector, auth, endpoint) =>
        new PersonalGrants(
          connector,
          auth,
          sql,
          (chain) => new RotatingToken(chain, endpoint, sql, keyring),
        ),
    };
  }
}

/** For asking a system what it offers, which is done for nobody in particular. */
export function ownInvocation(host?: ConnectorHost): Invocation {
  return { callId: randomUUID(), tenant: host?.tenant ?? '', subject: 'bx', isLoading: true };
}
