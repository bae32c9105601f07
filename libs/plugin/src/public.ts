/** What the package exports as `./plugin`. It must import nothing of the server. */
export type { Json, JsonObject } from '@bx/contract';
export type * from './connector.js';
export { Refusal } from './errors.js';
export type * from './operation.js';
export type * from './plugin.js';
