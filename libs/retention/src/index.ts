export { ErasureService } from './erasure.service.js';
export { isOrdered as erasureReaches } from './erasures.js';
