export type { AuditEntry, AuditScope } from './audit-entry.js';
export { AuditLog } from './audit-log.js';
export { findRecord, listRecords } from './audit-search.js';
export { verifyChain } from './verify-chain.js';
