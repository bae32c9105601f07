import type { AuditLog } from '@bx/audit';
import { BxError, type SignInLink } from '@bx/contract';
import type { Database, LiveConfig } from '@bx/runtime';
import * as keys from '../../tables/keys.js';
import * as signIns from '../../tables/sign-ins.js';
import { endWithin, type Identity, identityOf, refusal } from '../identity.js';
import { newSecret, tenantNamedIn } from '../secrets.js';

const HOUR_MS = 3_600_000;
const DEFAULT_LIFETIME_MS = 8 * HOUR_MS;
const DEFAULT_IDLE_MS = HOUR_MS;
const LINK_LIFETIME_MS = 8 * HOUR_MS;

export type SignedIn = Identity & Required<Pick<Identity, 'cookie'>>;

/** Browsers that are signed in. A cookie stands for a key, and has whatever rights that has now. */
export class SignInService {
  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly audit: AuditLog,
  ) {}

  /** `replaced` are the cookies that the browser had until now. A copy of one must not live on. */
  async open(identity: Identity, address: string, replaced: string[]): Promise<SignedIn> {
    for (const secret of replaced) await this.end(secret, 'replaced');
    const { caller, method } = identity;
    const { tenant, keyId, roles } = caller;
    const lifetimeMs = this.config.tenant(tenant)?.signIn?.lifetime ?? DEFAULT_LIFETIME_MS;
    const secret = newSecret('cookie', tenant);

    const detail = { method, keyId, roles };
    await this.audit.append(caller, { kind: 'sign_in.succeeded', detail, payload: { address } });
    const signIn = { kind: 'cookie', secret, keyId, lifetimeMs } as const;
    const expiresAt = await signIns.insert(this.db.tenant(tenant), signIn);
    return { ...identity, cookie: { secret, expiresAt } };
  }

  async resume(secret: string): Promise<SignedIn> {
    const tenant = tenantNamedIn('cookie', secret);
    const settings = this.config.tenant(tenant);
    const sql = this.db.tenant(tenant);
    const idleMs = settings?.signIn?.idleTimeout ?? DEFAULT_IDLE_MS;

    const signIn = settings && (await signIns.useCookie(sql, secret, idleMs));
    const key = signIn && (await keys.find(sql, signIn.keyId));
    if (!key) throw refusal('sign_in_expired', 'This sign-in has ended. Sign in again.');
    await keys.noteUse(sql, key);
    return {
      ...identityOf(this.config.current, tenant, key),
      cookie: { secret, expiresAt: signIn.expiresAt },
    };
  }

  async close({ cookie }: Identity): Promise<void> {
    if (cookie) await this.end(cookie.secret, 'signed_out');
  }

  async createLink(identity: Identity): Promise<SignInLink> {
    const { caller, method, cookie } = identity;
    // A cookie or a token expires, and must not be traded for something that outlasts it.
    if (cookie || method !== 'key') {
      throw new BxError('forbidden', 'Only an API key, sent as a bearer token, can make a link.');
    }
    const { tenant, keyId } = caller;
    const secret = newSecret('link', tenant);
    await this.audit.append(caller, { kind: 'sign_in.link_created', detail: { keyId } });
    const link = { kind: 'link', secret, keyId, lifetimeMs: LINK_LIFETIME_MS } as const;
    const expiresAt = await signIns.insert(this.db.tenant(tenant), link);
    return { path: `/v1/auth/link?code=${secret}`, expiresAt: endWithin(identity, expiresAt) };
  }

  async redeemLink(code: string): Promise<Identity> {
    const tenant = tenantNamedIn('link', code);
    const sql = this.db.tenant(tenant);
    const keyId = this.config.current.tenants.has(tenant) && (await signIns.remove(sql, code));
    const key = keyId && (await keys.find(sql, keyId));
    if (!key) throw refusal('sign_in_expired', 'This link was used already, or has expired.');
    return identityOf(this.config.current, tenant, key);
  }

  private async end(secret: string, reason: 'signed_out' | 'replaced'): Promise<void> {
    const tenant = tenantNamedIn('cookie', secret);
    const keyId =
      this.config.current.tenants.has(tenant) &&
      (await signIns.remove(this.db.tenant(tenant), secret));
    const key = keyId && (await keys.find(this.db.tenant(tenant), keyId));
    if (!key) return;
    const entry = { kind: 'sign_in.ended', detail: { keyId, reason } } as const;
    await this.audit.append({ tenant, subject: key.subject }, entry);
  }
}
