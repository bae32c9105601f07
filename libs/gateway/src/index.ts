export { CallPipeline } from './call-pipeline.js';
export { CatalogLookup } from './catalog-lookup.js';
export { CellScope } from './cell-scope.js';
export { Directory } from './directory.js';
