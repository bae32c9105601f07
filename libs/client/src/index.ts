export { BxClient } from './bx-client.js';
