export { ModelClient } from './model-client.js';
export { serverOf } from './providers.js';
export type * from './model-exchange.js';
