export { BxClient } from './bx-client.js';
export { newIdempotencyKey } from './retry.js';
export type { ClientOptions, RequestOptions } from './transport.js';
