export { ABORTED } from './aborted.js';
export { BxError, messageOf, rootMessageOf } from './bx-error.js';
export { withDeadline } from './deadline.js';
export { didYouMean } from './nearest-name.js';
