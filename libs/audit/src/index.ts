export type { AuditEntry, AuditScope } from './audit-entry.js';
export { AuditLog } from './audit-log.js';
export { findRecord, listRecords, recordedArguments } from './audit-search.js';
export { verifyChain } from './verify-chain.js';
export { chainPosition, takeCheckpoint } from './checkpoint.js';
export { deleteErasedPayloads } from './erased-payloads.js';
export { signatureHolds, signDocument, signingKeyOf } from './signatures.js';
