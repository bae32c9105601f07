export { ABORTED } from './aborted.js';
export { BxError, messageOf, rootMessageOf } from './bx-error.js';
export { withDeadline } from './deadline.js';
export { FAILURE_CODES, PROBLEM_CODES, statusOfCode } from './error-codes.js';
export { didYouMean } from './nearest-name.js';
