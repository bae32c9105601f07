/** The part of the contract that the published client and plugin load. It has no schemas, and so no zod. */
export { backoffMs, readRetryAfter } from './errors/backoff.js';
export { BxError, rootMessageOf } from './errors/bx-error.js';
export { withDeadline } from './errors/deadline.js';
export { isRawNumber, jsonOrText, parseJson } from './json/exact-json.js';
