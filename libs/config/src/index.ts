export type { AgentConfig, Language, SubagentRules } from './agent.schema.js';
export { DEFAULT_IMPORTS } from './allowed-imports.js';
export type { ApprovalRule, ApprovalsConfig } from './approvals.schema.js';
export type { S3Config } from './blobs.schema.js';
export type { ClientKey } from './client-key.schema.js';
export { BUILT_IN_ROLES, type Config, configSchema, type TenantConfig } from './config.schema.js';
export type { AuthConfig, AuthSettings, OAuthConfig, TlsConfig } from './connector-auth.schema.js';
export type {
  DeclaredOperationConfig,
  ExchangeConfig,
  SessionConfig,
} from './connector-http.schema.js';
export type { McpConfig, ToolSettings } from './connector-mcp.schema.js';
export type { ODataConnectorConfig } from './connector-odata.schema.js';
export type { ProtectionSettings } from './connector-protection.schema.js';
export type { QueryConfig } from './connector-sql.schema.js';
export {
  type ConnectorConfig,
  connectorName,
  connectorSchema,
  type HttpConnectorConfig,
  type McpConnectorConfig,
  type OpenApiConnectorConfig,
  type PluginConnectorConfig,
  type SqlConnectorConfig,
} from './connector.schema.js';
export {
  DEFAULT_WARM_SANDBOXES,
  type Environment,
  environmentSchema,
  modelFromEnvironment,
  readEnvironment,
  required,
} from './environment.js';
export { type FlowsConfig, type FlowSource, flowsSchema } from './flows.schema.js';
export { type Limits, limitsFor } from './limits.schema.js';
export { loadConfig, readsSection, type Role, ROLES } from './load-config.js';
export type { MaskKind, MaskSetting, TextPattern } from './masks.schema.js';
export { type ModelConfig, modelSchema, withFallbacks } from './model.schema.js';
export type { PagingConfig, RelatedRead } from './openapi.schema.js';
export type { CatalogSettings, OperationOverride } from './overrides.schema.js';
export { PACKAGE_ROOT, VERSION } from './package-root.js';
export { type RoleConfig, roleSchema } from './role.schema.js';
export type { RowRule, Via } from './row-rule.schema.js';
export { DAY_MS, duration } from './scalars.schema.js';
export { describeIssue } from './schema-issues.js';
export { readSecretFiles } from './secret-files.js';
export type { OidcConfig } from './sign-in.schema.js';
export { substitute } from './substitute.js';
export { readTextFile } from './text-file.js';
export type { WebhookConfig } from './webhooks.schema.js';
export { YamlSource } from './yaml-source.js';
