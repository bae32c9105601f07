export { catalogPrompt } from './catalog-prompt.js';
export { briefSignatureOf, describeOperation, returnsOf, signatureOf } from './describe.js';
export { toEntry, toItem } from './entry.js';
export { type Field, type Operation, type Parameter, splitName } from './operation.js';
export { applyOverrides, isHidden } from './overrides.js';
export { PublishedCatalogs } from './published-catalogs.js';
export { searchOperations } from './search.js';
export { camelName, type Language } from './spelling.js';
export { stubsFor } from './stubs/stubs.js';
