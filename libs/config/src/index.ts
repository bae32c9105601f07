export type * from './agent.schema.js';
export type * from './client-key.schema.js';
export type * from './key.schema.js';
export type * from './limits.schema.js';
export * from './model.schema.js';
export type * from './openapi.schema.js';
export type * from './masks.schema.js';
export type * from './role.schema.js';
export type * from './row-rule.schema.js';
export type * from './sign-in.schema.js';
export type * from './approvals.schema.js';
export * from './config.schema.js';
export type * from './connector.schema.js';
export {
  DEFAULT_WARM_SANDBOXES,
  type Environment,
  environmentSchema,
  modelFromEnvironment,
  readEnvironment,
  required,
} from './environment.js';
export { loadConfig, type Role, ROLES } from './load-config.js';
export { PACKAGE_ROOT, VERSION } from './package-root.js';
export { describeIssue } from './schema-issues.js';
export { readSecretFiles } from './secret-files.js';
export { readTextFile } from './text-file.js';
export type * from './webhooks.schema.js';
export { YamlSource } from './yaml-source.js';
export { limitsFor } from './limits.schema.js';
export { DAY_MS, duration } from './scalars.schema.js';
