import { CSRF_HEADER, type Me, type SignInError } from '@bx/api';
import type { TenantConfig } from '@bx/config';
import { BxError } from '@bx/errors';
import { type Caller, canAudit, effectiveRoles, isAdmin } from '@bx/policy';
import type { keys } from '@bx/store';
import { sha256 } from './secrets.js';

/** A caller, and how they proved it. */
export interface Identity {
  caller: Caller;
  method: Me['method'];
  /** Only for a browser that is signed in. */
  cookie?: { secret: string; expiresAt: Date };
}

/** Every way in ends here, at a row of `api_keys`. */
export function identityOf(tenant: string, key: keys.KeyRow): Identity {
  const { id: keyId, subject, roles, attributes } = key;
  const method = key.source === 'oidc' ? 'oidc' : 'key';
  if (key.revokedAt) {
    throw refusal(
      'access_revoked',
      method === 'key' ? 'This API key was revoked.' : 'Your access was revoked.',
    );
  }
  if (method === 'oidc' && roles.length === 0) throw noRoles();
  return { caller: { tenant, subject, keyId, roles, attributes }, method };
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

export function presentIdentity({ caller, method, cookie }: Identity, tenant?: TenantConfig): Me {
  const approving = ['approver', ...(tenant?.approvals.rules ?? []).map(({ role }) => role)];
  return {
    ...caller,
    can: {
      approve: effectiveRoles(caller).some((role) => approving.includes(role)),
      audit: canAudit(caller),
      administer: isAdmin(caller),
    },
    method,
    csrfToken: cookie && csrfTokenOf(cookie.secret),
    expiresAt: cookie?.expiresAt.toISOString(),
  };
}

function csrfTokenOf(cookieSecret: string): string {
  return sha256(`csrf ${cookieSecret}`).toString('base64url');
}
