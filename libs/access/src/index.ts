export {
  assertVisible,
  notFound,
  requireAdmin,
  requireAuditor,
  visibleSubject,
} from './access-checks.js';
export { createOnce, type IdempotentRequest } from './create-once.js';
export { KeyService } from './key.service.js';
