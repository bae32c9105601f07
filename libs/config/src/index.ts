export type * from './approvals.schema.js';
export * from './config.schema.js';
export type * from './connector.schema.js';
export { type Environment, readEnvironment, required } from './environment.js';
export { loadConfig, type Role, ROLES } from './load-config.js';
export { PACKAGE_ROOT, VERSION } from './package-root.js';
export { describeIssue } from './schema-issues.js';
export { readTextFile } from './text-file.js';
export type * from './webhooks.schema.js';
