export { Backlog } from './backlog.js';
export { FairTurns } from './fair-turns.js';
export { Quotas } from './quotas.js';
