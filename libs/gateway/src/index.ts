export { CellScope } from './cell-scope.js';
export { Directory } from './directory.js';
export { Gateway } from './gateway.js';
export { GrantKeeper } from './grants/grant-keeper.js';
export { Identities } from './identities.js';
export { LiveConnectors } from './live-connectors.js';
export { Approvers } from './writes/approvers.js';
