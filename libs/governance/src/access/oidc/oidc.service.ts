import type { AuditLog } from '@bx/audit';
import type { Config } from '@bx/config';
import { BxError, type SignInMethods, type StartSignIn } from '@bx/contract';
import { attemptEach, type Keyring, type LiveConfig } from '@bx/runtime';
import { decodeJwt, type JWTPayload } from 'jose';
import { type Identity, isRefusal, refusal } from '../identity.js';
import { otherIssuersOf } from './accounts.js';
import { claimAt, type Statement, subjectIn } from './claims.js';
import { hasOverage } from './group-overage.js';
import type { People } from './people.js';
import { audiencesOf, type Challenge, newChallenge, Provider } from './provider.js';

export const PENDING_SIGN_IN_MS = 15 * 60_000;
const SEALED_AS = 'pending sign-in';

/** The browser carries it, sealed, so that any orchestrator can finish what another began. */
type Pending = Challenge & StartSignIn & { expiresAt: number; cookie?: string };

/** Sign-in through each tenant's OpenID provider, and that provider's access tokens. */
export class OidcService {
  private providers = new Map<string, Provider>();

  constructor(
    private readonly config: LiveConfig,
    private readonly keyring: Keyring,
    private readonly audit: AuditLog,
    private readonly people: People,
  ) {}

  async followConfig(): Promise<void> {
    await this.adopt(this.config.current);
    this.config.follow((next) => ({ commit: () => this.adopt(next) }));
  }

  methods(): SignInMethods {
    const providers = [...this.providers].map(([tenant, { config }]) => ({
      tenant,
      label: config.label ?? tenant,
      startUrl: `/v1/auth/oidc/start?tenant=${encodeURIComponent(tenant)}`,
    }));
    return { providers };
  }

  /**
   * `origin` is as the request gave it; the provider accepts only a registered one. `cookie` is the
   * browser's present sign-in, which it will not send when it comes back from another site.
   */
  async start(
    wanted: StartSignIn,
    origin: string,
    cookie?: string,
  ): Promise<{ url: string; state: string; sealed: string }> {
    const provider = this.providers.get(wanted.tenant);
    if (!provider) throw new BxError('not_found', 'This tenant has no identity provider.');
    const challenge = newChallenge(
      provider.config.redirectUri ?? `${origin}/v1/auth/oidc/callback`,
    );
    const pending: Pending = {
      ...challenge,
      ...wanted,
      cookie,
      expiresAt: Date.now() + PENDING_SIGN_IN_MS,
    };
    return {
      url: await provider.authorizationUrl(challenge),
      state: challenge.state,
      sealed: this.keyring.sealJson('', SEALED_AS, pending).toString('base64url'),
    };
  }

  async finish(
    sealed: string,
    answer: URLSearchParams,
  ): Promise<{ identity: Identity; returnTo: string; cookie?: string }> {
    const pending = this.unseal(sealed);
    const provider = pending && this.providers.get(pending.tenant);
    if (!provider || pending.expiresAt < Date.now() || pending.state !== answer.get('state')) {
      throw refusal('sign_in_expired', 'This browser has no such sign-in under way.');
    }

    const { tenant, returnTo, cookie } = pending;
    const statement = await provider.redeem(pending, answer);
    const subject = subjectIn(statement, provider.config);
    try {
      return { identity: await this.admit(tenant, provider, statement), returnTo, cookie };
    } catch (error) {
      if (isRefusal(error)) {
        const entry = {
          kind: 'sign_in.refused',
          outcome: 'denied',
          detail: error.details,
        } as const;
        await this.audit.append({ tenant, subject }, entry);
      }
      throw error;
    }
  }

  async acceptAccessToken(token: string, isForMcp = false): Promise<Identity> {
    const [tenant, provider] = this.addresseeOf(token, isForMcp);
    const statement = await provider.verifyAccessToken(token, isForMcp);
    const { groupsClaim } = provider.config;
    // A token that is silent about groups must not strip the person of their roles.
    if (claimAt(statement, groupsClaim) === undefined && !hasOverage(statement, provider.config)) {
      await this.people.refuseIfRevoked(tenant, provider.config, statement);
      throw refusal('no_roles', `This access token has no "${groupsClaim}" claim.`);
    }
    return this.admit(tenant, provider, statement);
  }

  /** Signing out of bx works whether or not the provider can be reached. */
  async signOutUrl(tenant: string): Promise<string | undefined> {
    return this.providers
      .get(tenant)
      ?.signOutUrl()
      .catch(() => undefined);
  }

  private async admit(tenant: string, provider: Provider, statement: Statement): Promise<Identity> {
    const { config, directory } = provider;
    if (!hasOverage(statement, config)) return this.people.admit(tenant, config, statement);

    const groups = await directory.groupsOf(statement).catch(async (error: unknown) => {
      if (isRefusal(error)) await this.people.forgetGroups(tenant, config, statement);
      throw error;
    });
    return this.people.admit(tenant, config, { ...statement, [config.groupsClaim]: groups });
  }

  /** The token's own words only choose among configured providers; nothing in it is fetched. */
  private addresseeOf(token: string, isForMcp: boolean): [string, Provider] {
    const { iss, aud } = unverifiedClaims(token);
    const bare = (url: unknown): unknown =>
      typeof url === 'string' ? url.replace(/\/$/, '') : url;
    const [match, another] = [...this.providers].filter(
      ([, { config }]) =>
        [config.issuer, ...otherIssuersOf(config.issuer)].map(bare).includes(bare(iss)) &&
        audiencesOf(config, isForMcp).some((one) => [aud].flat().includes(one)),
    );
    if (match && !another) return match;
    const count = match ? 'More than one' : 'No';
    throw refusal('sign_in_refused', `${count} tenant accepts this token's issuer and audience.`);
  }

  private unseal(sealed: string): Pending | undefined {
    try {
      return this.keyring.openJson('', SEALED_AS, Buffer.from(sealed, 'base64url'));
    } catch {
      return undefined;
    }
  }

  private async adopt({ tenants }: Config): Promise<void> {
    const affected = new Set([...this.providers.keys(), ...tenants.keys()]);
    this.providers = new Map(
      [...tenants].flatMap(([tenant, { signIn }]) =>
        signIn?.oidc ? [[tenant, new Provider(signIn.oidc)]] : [],
      ),
    );
    await attemptEach(
      affected,
      (tenant) => ({ tenant }),
      (tenant) => this.people.remap(tenant, this.providers.get(tenant)?.config),
    );
  }
}

function unverifiedClaims(token: string): JWTPayload {
  try {
    return decodeJwt(token);
  } catch {
    return {};
  }
}
