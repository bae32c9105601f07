export { auditRecordsFor, bareOperation } from './audit-gate.js';
export { Clearance, type Surroundings, type Viewer } from './clearance.js';
export { findQuotes } from './hidden-values.js';
export type { Reason } from './lens.js';
export { withoutQuotes } from './quotation.js';
export { starHiddenQuotes } from './quoting-changes.js';
export { addScriptSource } from './sources.js';
export { approvalUnder, cellUnder, explain, notice, runEventUnder, runUnder } from './withhold.js';
