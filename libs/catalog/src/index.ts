export { describeOperation, returnsOf, signatureOf, toItem } from './describe.js';
export type { Field, Operation } from './operation.js';
export { PublishedCatalogs } from './published-catalogs.js';
export { searchOperations } from './search.js';
