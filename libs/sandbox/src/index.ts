export { driverOptions, startDriver } from './drivers.js';
export { cutText, endsOf } from './cut-text.js';
export type * from './sandbox.js';
export { DEFAULT_IMPORTS } from './allowed-imports.js';
export { freeBytes } from './limits/free-memory.js';
export { readableEngines } from './snapshots/engines.js';
export { type SessionLimits, SessionSandbox } from './session-sandbox.js';
export { descendantsOf, procField } from './process-tree.js';
