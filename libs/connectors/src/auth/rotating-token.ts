import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AuthConfig } from '@bx/config';
import { retrying } from '@bx/contract';
import { NotSentError } from '@bx/plugin';
import { isOutage, type Keyring, type Sql } from '@bx/runtime';
import * as connectorTokens from '../tables/connector-tokens.js';
import { type AccessToken, SpentGrant, type TokenEndpoint } from './token-endpoint.js';

const FORMAT = 1;
const POLL_MS = 100;
/** How long a refresh keeps trying to store its result while Postgres is down. */
const SAVE_FOR_MS = 15_000;

export type RefreshTokenAuth = Extract<AuthConfig, { type: 'refreshToken' }>;

interface Stored extends AccessToken {
  format: number;
  /** Some providers give a person none. Their access token then serves until it is refused. */
  refreshToken?: string;
  /** What the access token was asked for. Connectors may share a refresh token and differ in this. */
  request: string;
}

export interface Chain {
  id: string;
  request: string;
  /** Without it, `begin` makes the first link. */
  firstToken?: string;
}

export function configuredChain(tenant: string, config: RefreshTokenAuth): Chain {
  return {
    // Not keyed: after a rotation the chain would be lost, and the config's token is long spent.
    id: hash('sha256', `bx refresh chain 1\n${tenant}\n${config.refreshToken}`),
    request: JSON.stringify([config.scope, config.parameters]),
    firstToken: config.refreshToken,
  };
}

/**
 * A refresh token that may work only once. It is the latest link of a chain, sealed in Postgres,
 * and only the proxy that holds the chain's lease may use it.
 */
export class RotatingToken {
  /** A link that Postgres has not taken yet, and the only one that still works. */
  private unsaved?: { lease: number; sealed: Buffer };

  constructor(
    private readonly chain: Chain,
    private readonly endpoint: TokenEndpoint,
    private readonly sql: Sql,
    private readonly keyring: Keyring,
  ) {}

  get isSaved(): boolean {
    return !this.unsaved;
  }

  /** An access token other than the spent one: another proxy's if it has one, else a new one. */
  async next(spent?: string): Promise<AccessToken> {
    const isUsable = ({ request, renewAt, accessToken }: Stored): boolean =>
      request === this.chain.request && Date.now() < renewAt && accessToken !== spent;
    return this.holding(isUsable, (stored, lease) => {
      const token = stored?.refreshToken ?? this.chain.firstToken;
      if (!token) throw new SpentGrant('upstream_error', 'There is no refresh token.');
      return this.extend({ grant_type: 'refresh_token', refresh_token: token }, lease);
    });
  }

  /** Redeems an authorisation code, unless that was done before: a second try would void the first. */
  async begin(fields: Record<string, string>): Promise<void> {
    await this.holding(
      () => true,
      (_none, lease) => this.extend({ grant_type: 'authorization_code', ...fields }, lease),
    );
  }

  /** Has the provider end the chain, after any refresh that is under way. */
  async revoke(url: string): Promise<void> {
    await this.holding(
      () => false,
      async (stored) => {
        if (stored?.refreshToken)
          await this.endpoint.revoke(url, stored.refreshToken, 'refresh_token');
        else if (stored) await this.endpoint.revoke(url, stored.accessToken, 'access_token');
      },
    );
  }

  /** Stores the latest link, if that is still to do. */
  async save(): Promise<void> {
    const { sql, chain, unsaved } = this;
    if (!unsaved) return;
    const deadline = Date.now() + SAVE_FOR_MS;
    await retrying(
      { stepsMs: [POLL_MS] },
      (error) => isOutage(error) && Date.now() <= deadline,
      () => connectorTokens.save(sql, chain.id, unsaved.lease, unsaved.sealed),
    );
    if (this.unsaved === unsaved) this.unsaved = undefined;
  }

  /** The latest link if it will do, and else the result of `work`, which has the chain to itself. */
  private async holding<T>(
    willDo: (stored: Stored) => boolean,
    work: (stored: Stored | undefined, lease: number) => Promise<T>,
  ): Promise<Stored | T> {
    await this.save();
    const { sql, chain } = this;
    const leaseMs = this.endpoint.timeoutMs + SAVE_FOR_MS;
    for (const deadline = Date.now() + 2 * leaseMs; Date.now() < deadline; await sleep(POLL_MS)) {
      const row = await connectorTokens.find(sql, chain.id);
      const stored = row.sealed ? this.open(row.sealed) : undefined;
      if (stored && willDo(stored)) return stored;

      const lease = await connectorTokens.lease(sql, chain.id, row.version, leaseMs);
      if (!lease) continue;
      try {
        return await work(stored, lease);
      } catch (error) {
        if (this.isSaved) await connectorTokens.release(sql, chain.id, lease);
        throw error;
      }
    }
    throw new NotSentError('upstream_error', 'Another proxy is still renewing the access token.');
  }

  private async extend(fields: Record<string, string>, lease: number): Promise<AccessToken> {
    const granted = await this.endpoint.grant(fields);
    const refreshToken = granted.refreshToken ?? fields.refresh_token;
    const stored: Stored = {
      ...granted,
      format: FORMAT,
      refreshToken,
      renewAt: refreshToken ? granted.renewAt : Number.MAX_SAFE_INTEGER,
      request: this.chain.request,
    };
    this.unsaved = { lease, sealed: this.keyring.sealJson(this.sql.tenant, this.place, stored) };
    await this.save();
    return stored;
  }

  private open(sealed: Buffer): Stored {
    return this.keyring.openJson(this.sql.tenant, this.place, sealed);
  }

  private get place(): string {
    return `connector token ${this.chain.id}`;
  }
}
