export {
  assertVisible,
  notFound,
  requireAdmin,
  requireAuditor,
  visibleSubject,
} from './access-checks.js';
export { createOnce, type IdempotentRequest } from './create-once.js';
export { KeyService } from './key.service.js';
export { Authenticator } from './authenticator.js';
export { RefusedUses } from './refused-uses.js';
export { callerOf, checkCsrfToken, type Identity, isRefusal, presentIdentity } from './identity.js';
export { OidcService, PENDING_SIGN_IN_MS } from './oidc/oidc.service.js';
export { type SignedIn, SignInService } from './sign-in/sign-in.service.js';
export { AuditTrail } from './audit-trail.js';
