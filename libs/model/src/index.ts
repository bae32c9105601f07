export { ModelClient } from './model-client.js';
export type * from './model-exchange.js';
export { estimateTokens } from './token-estimate.js';
export { addUsage } from './usage.js';
