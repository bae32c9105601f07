/** What the package exports. It must import nothing of the server. */
export type * from '@bx/contract';
export { BxError } from '../../contract/src/basics.js';
export type { AttendOptions } from './attend.js';
export { BxClient } from './bx-client.js';
export type { FollowOptions } from './follow.js';
export type { AppTool, ToolFunction } from './tools.js';
export type { ClientOptions, RequestOptions, SubmitOptions } from './transport.js';
