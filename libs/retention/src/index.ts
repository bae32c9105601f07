export { ErasureService } from './erasure.service.js';
export { reachesAny as erasureReaches } from './erasures.js';
