import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AuthConfig } from '@bx/config';
import { retrying } from '@bx/contract';
import { NotSentError } from '@bx/plugin';
import { isOutage, type Keyring, type Sql } from '@bx/runtime';
import * as connectorTokens from '../tables/connector-tokens.js';
import type { AccessToken, TokenEndpoint } from './token-endpoint.js';

const FORMAT = 1;
const POLL_MS = 100;
/** How long a refresh keeps trying to store its result while Postgres is down. */
const SAVE_FOR_MS = 15_000;

export type RefreshTokenAuth = Extract<AuthConfig, { type: 'refreshToken' }>;

interface Stored extends AccessToken {
  format: number;
  refreshToken: string;
  /** What the access token was asked for. Connectors may share a refresh token and differ in this. */
  request: string;
}

/**
 * A refresh token that may work only once. The one in the config starts a chain whose latest link
 * is sealed in Postgres, and only the proxy that holds the chain's lease may use it.
 */
export class RotatingToken {
  private readonly id: string;
  private readonly request: string;
  /** A link that Postgres has not taken yet, and the only one that still works. */
  private unsaved?: { lease: number; sealed: Buffer };

  constructor(
    private readonly config: RefreshTokenAuth,
    private readonly endpoint: TokenEndpoint,
    private readonly sql: Sql,
    private readonly keyring: Keyring,
  ) {
    // Not keyed: after a rotation the chain would be lost, and the config's token is long spent.
    this.id = hash('sha256', `bx refresh chain 1\n${sql.tenant}\n${config.refreshToken}`);
    this.request = JSON.stringify([config.scope, config.parameters]);
  }

  /** An access token other than the spent one: another proxy's if it has one, else a new one. */
  async next(spent?: string): Promise<AccessToken> {
    await this.save();
    const leaseMs = this.endpoint.timeoutMs + SAVE_FOR_MS;
    for (const deadline = Date.now() + 2 * leaseMs; Date.now() < deadline; await sleep(POLL_MS)) {
      const row = await connectorTokens.find(this.sql, this.id);
      const stored = row.sealed ? this.open(row.sealed) : undefined;
      const isFresh = stored?.request === this.request && Date.now() < stored.renewAt;
      if (isFresh && stored.accessToken !== spent) return stored;

      const lease = await connectorTokens.lease(this.sql, this.id, row.version, leaseMs);
      if (lease) return this.refresh(stored?.refreshToken ?? this.config.refreshToken, lease);
    }
    throw new NotSentError('upstream_error', 'Another proxy is still renewing the access token.');
  }

  /** Stores the latest link, if that is still to do. */
  async save(): Promise<void> {
    const { sql, id, unsaved } = this;
    if (!unsaved) return;
    const deadline = Date.now() + SAVE_FOR_MS;
    await retrying(
      { stepsMs: [POLL_MS] },
      (error) => isOutage(error) && Date.now() <= deadline,
      () => connectorTokens.save(sql, id, unsaved.lease, unsaved.sealed),
    );
    if (this.unsaved === unsaved) this.unsaved = undefined;
  }

  private async refresh(refreshToken: string, lease: number): Promise<AccessToken> {
    const granted = await this.endpoint
      .grant({ grant_type: 'refresh_token', refresh_token: refreshToken })
      .catch(async (error: unknown) => {
        await connectorTokens.release(this.sql, this.id, lease);
        throw error;
      });

    const stored: Stored = {
      ...granted,
      format: FORMAT,
      refreshToken: granted.refreshToken ?? refreshToken,
      request: this.request,
    };
    this.unsaved = { lease, sealed: this.keyring.sealJson(this.sql.tenant, this.place, stored) };
    await this.save();
    return stored;
  }

  private open(sealed: Buffer): Stored {
    return this.keyring.openJson(this.sql.tenant, this.place, sealed);
  }

  private get place(): string {
    return `connector token ${this.id}`;
  }
}
