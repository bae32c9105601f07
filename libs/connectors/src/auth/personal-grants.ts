import { hash } from 'node:crypto';
import type { AuthConfig } from '@bx/config';
import { NotSentError } from '@bx/plugin';
import type { Sql } from '@bx/runtime';
import * as userGrants from '../tables/user-grants.js';
import type { Chain, RotatingToken } from './rotating-token.js';
import { TokenCache } from './token-cache.js';
import { SpentGrant } from './token-endpoint.js';

export type UserOAuth = Extract<AuthConfig, { type: 'user-oauth' }>;

/** The grants that people have given to one connector. */
export class PersonalGrants {
  readonly client: string;
  private readonly cache = new TokenCache();
  /** Only those in use, or with a link that Postgres has yet to take. */
  private readonly chains = new Map<string, RotatingToken>();

  constructor(
    readonly connector: string,
    private readonly auth: UserOAuth,
    private readonly sql: Sql,
    private readonly open: (chain: Chain) => RotatingToken,
  ) {
    const { tokenUrl, clientId, scope, parameters } = auth;
    this.client = hash('sha256', JSON.stringify([tokenUrl, clientId, scope, parameters]));
  }

  /** The grant is looked up for every request, so that a revocation holds at once in every proxy. */
  async tokenFor(subject: string): Promise<{ value: string; grantId: string }> {
    const grant = await this.grantOf(subject);
    const value = grant?.status === 'active' && (await this.accessToken(grant));
    if (value) return { value, grantId: grant.id };
    const message = `${subject} must connect their ${this.connector} account. Call it again to ask them.`;
    throw new NotSentError('grant_required', message);
  }

  discard(grantId: string, token: string): void {
    this.cache.discard(grantId, token);
  }

  /** Nothing if the person has a grant that works, and else the link at which they can give one. */
  async linkIfNeeded(subject: string): Promise<string | undefined> {
    const grant = await this.grantOf(subject);
    if (grant?.status === 'active' && (await this.accessToken(grant))) return undefined;

    const { authorizeUrl, authorizeParameters, clientId, scope } = this.auth;
    const { connector, client } = this;
    const bxUrl = this.auth.bxUrl.replace(/\/$/, '');
    // An address for each connector, so that one provider's code can never be taken for another's.
    const redirect = `${bxUrl}/v1/grants/callback/${connector}`;
    const parameters = {
      ...authorizeParameters,
      client_id: clientId,
      scope,
      redirect_uri: redirect,
    };
    await userGrants.ask(this.sql, { connector, subject, client }, { authorizeUrl, parameters });
    const asked = await this.grantOf(subject);
    if (!asked || asked.status === 'active') return this.linkIfNeeded(subject);
    return `${bxUrl}/console/connect/${asked.id}`;
  }

  redeem(grant: userGrants.GrantRow, { code, verifier }: userGrants.Consent): Promise<void> {
    const { redirect_uri } = grant.offer.parameters;
    return this.using(grant, (chain) =>
      chain.begin({ code, code_verifier: verifier, redirect_uri }),
    );
  }

  /** False if the config names no endpoint for it. */
  async tellProviderOfEnd(grant: userGrants.GrantRow): Promise<boolean> {
    const { revokeUrl } = this.auth;
    if (revokeUrl) await this.using(grant, (chain) => chain.revoke(revokeUrl));
    return !!revokeUrl;
  }

  async close(): Promise<void> {
    await this.cache.settled();
    for (const chain of this.chains.values()) await chain.save();
  }

  private async grantOf(subject: string): Promise<userGrants.GrantRow | undefined> {
    const { sql, connector, client } = this;
    const grant = await userGrants.findOf(sql, { connector, subject, client });
    if (!grant || grant.client === client) return grant;
    await userGrants.end(sql, grant.id, 'config_changed');
    return undefined;
  }

  /** Ends a grant that the provider no longer honours. */
  private async accessToken(grant: userGrants.GrantRow): Promise<string | undefined> {
    try {
      return await this.cache.get(grant.id, (spent) =>
        this.using(grant, (chain) => chain.next(spent)),
      );
    } catch (error) {
      if (!(error instanceof SpentGrant)) throw error;
      await userGrants.end(this.sql, grant.id, 'refused_by_provider');
      return undefined;
    }
  }

  private async using<T>(
    grant: userGrants.GrantRow,
    work: (chain: RotatingToken) => Promise<T>,
  ): Promise<T> {
    const id = userGrants.chainOf(grant);
    const chain = this.chains.get(id) ?? this.open({ id, request: this.client });
    this.chains.set(id, chain);
    try {
      return await work(chain);
    } finally {
      if (chain.isSaved) this.chains.delete(id);
    }
  }
}
