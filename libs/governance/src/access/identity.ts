import type { Config, TenantConfig } from '@bx/config';
import { BxError, CSRF_HEADER, type Me, type SignInError } from '@bx/contract';
import { type Caller, canAudit, effectiveRoles, isAdmin } from '@bx/policy';
import type * as keys from '../tables/keys.js';
import { sha256 } from './secrets.js';

/** A caller, and how they proved it. */
export interface Identity {
  caller: Caller;
  method: Me['method'];
  keyExpiresAt?: Date;
  /** Only for a browser that is signed in. */
  cookie?: { secret: string; expiresAt: Date };
}

/** The refusal of a key, or a person, that once had access. */
export class LapsedAccess extends BxError {
  readonly reason: 'revoked' | 'expired';

  constructor(
    readonly tenant: string,
    readonly key: keys.KeyRow,
  ) {
    const revoked =
      key.source === 'oidc' ? 'Your access was revoked.' : 'This API key was revoked.';
    const expired = 'This API key has expired. Ask an administrator for a new one.';
    const reason: SignInError = key.revokedAt ? 'access_revoked' : 'sign_in_expired';
    super('unauthorized', key.revokedAt ? revoked : expired, { details: { reason } });
    this.reason = key.revokedAt ? 'revoked' : 'expired';
  }
}

/** Every way in ends here, at a row of `api_keys`. */
export function identityOf(config: Config, tenant: string, key: keys.KeyRow): Identity {
  if (key.revokedAt || key.hasExpired) throw new LapsedAccess(tenant, key);
  const method = key.source === 'oidc' ? 'oidc' : 'key';
  if (method === 'oidc' && key.roles.length === 0) throw noRoles();
  return {
    caller: callerOf(config, tenant, key),
    method,
    keyExpiresAt: key.expiresAt ?? undefined,
  };
}

export function callerOf({ tenants }: Config, tenant: string, key: keys.KeyRow): Caller {
  const { id: keyId, subject, roles, attributes, aliases, madeBy, makerAliases } = key;
  const makers = [...madeBy, ...makerAliases];
  const isMaker = tenants.get(tenant)?.approvals.keysCountAsTheirMaker;
  const names = [subject, ...aliases, ...(isMaker ? makers : [])];
  return { tenant, subject, keyId, roles, attributes, lineage: { names, makers, madeBy } };
}

/** Nothing that was made from a key outlasts it. */
export function endWithin({ keyExpiresAt }: Identity, end: Date): string {
  return (keyExpiresAt && keyExpiresAt < end ? keyExpiresAt : end).toISOString();
}

/** `reason` is what the console tells a person who arrived by redirect. */
export function refusal(reason: SignInError, message: string, cause?: unknown): BxError {
  return new BxError('unauthorized', message, { cause, details: { reason } });
}

export function isRefusal(error: unknown): error is BxError {
  return error instanceof BxError && error.code === 'unauthorized';
}

export function noRoles(): BxError {
  return refusal('no_roles', 'None of your groups has a role here.');
}

/** Another site can make a browser send its cookie, but cannot read this token. */
export function checkCsrfToken({ cookie }: Identity, token: unknown): void {
  if (!cookie) return;
  // Hashes are compared, so that the time taken says nothing of the token.
  if (typeof token === 'string' && sha256(token).equals(sha256(csrfTokenOf(cookie.secret)))) return;
  throw new BxError('csrf_failed', `Send the csrfToken of /v1/me in the header ${CSRF_HEADER}.`);
}

export function presentIdentity(identity: Identity, tenant?: TenantConfig): Me {
  const { caller, method, cookie, keyExpiresAt } = identity;
  const { lineage, ...shown } = caller;
  const approving = ['approver', ...(tenant?.approvals.rules ?? []).map(({ role }) => role)];
  return {
    ...shown,
    can: {
      approve: effectiveRoles(caller).some((role) => approving.includes(role)),
      audit: canAudit(caller),
      administer: isAdmin(caller),
    },
    method,
    csrfToken: cookie && csrfTokenOf(cookie.secret),
    expiresAt: cookie ? endWithin(identity, cookie.expiresAt) : keyExpiresAt?.toISOString(),
  };
}

function csrfTokenOf(cookieSecret: string): string {
  return sha256(`csrf ${cookieSecret}`).toString('base64url');
}
