export { BxClient } from './bx-client.js';
export type { ClientOptions, RequestOptions } from './transport.js';
