export { CellScope } from './cell-scope.js';
export { Directory } from './directory.js';
export { Gateway } from './gateway.js';
export { Identities } from './identities.js';
export { LiveConnectors } from './live-connectors.js';
export { Approvers } from './writes/approvers.js';
