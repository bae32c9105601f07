import { isJsonObject } from '@bx/contract';
import { type Config, configSchema } from './config.schema.js';
import { resolvePaths } from './connector-paths.js';
import { checkReferences } from './cross-references.js';
import { driverFromEnvironment, modelFromEnvironment } from './environment.js';
import { ownPaths } from './own-paths.js';
import { describeIssue, type Issue } from './schema-issues.js';
import { substitute } from './substitute.js';
import { YamlSource } from './yaml-source.js';

export const ROLES = ['orchestrator', 'worker', 'proxy'] as const;
export type Role = (typeof ROLES)[number];

/** The sections that only one role needs. Every role reads the others. */
const READER_OF: Partial<Record<string, Role>> = {
  models: 'orchestrator',
  keys: 'orchestrator',
  webhooks: 'orchestrator',
  signIn: 'orchestrator',
  siem: 'orchestrator',
  connectors: 'proxy',
};

export function readsSection(roles: readonly Role[], section: string): boolean {
  return roles.some((role) => role === (READER_OF[section] ?? role));
}

/** Reads bx.yaml. Sections that hold another role's secrets come back empty and unresolved. */
export function loadConfig(
  file: string,
  env: NodeJS.ProcessEnv,
  roles: readonly Role[] = ROLES,
  dataDir?: string,
): Config {
  const source = new YamlSource(file);
  const raw = source.value;
  const modelNames = isJsonObject(raw) && isJsonObject(raw.models) ? Object.keys(raw.models) : [];
  dropOtherRolesSections(raw, roles);

  const unset: Issue[] = [];
  const parsed = configSchema.safeParse(substitute(raw, env, unset), { reportInput: true });
  const isExplained = (issue: Issue): boolean =>
    unset.some(({ path }) => path.join() === issue.path.join());
  const invalid = (parsed.error?.issues ?? []).flatMap(describeIssue);
  const issues = [...unset, ...invalid.filter((issue) => !isExplained(issue))];
  if (parsed.success) issues.push(...checkReferences(parsed.data, modelNames));
  if (!parsed.success || issues.length > 0) throw source.refuse(issues);

  const config = parsed.data;
  resolvePaths(config, file, ownPaths(env, dataDir));
  config.sandbox.driver = driverFromEnvironment(env) ?? config.sandbox.driver;
  if (roles.includes('orchestrator') && !config.models.has('default')) {
    const model = modelFromEnvironment(env);
    if (model) config.models.set('default', model);
  }
  return config;
}

function dropOtherRolesSections(raw: unknown, roles: readonly Role[]): void {
  if (!isJsonObject(raw)) return;
  const tenants = isJsonObject(raw.tenants) ? Object.values(raw.tenants) : [];
  for (const owner of [raw, ...tenants.filter(isJsonObject)]) {
    for (const section in READER_OF) if (!readsSection(roles, section)) delete owner[section];
  }
}
