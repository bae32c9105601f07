import { resolve } from 'node:path';
import type { Config } from './config.schema.js';
import type { ConnectorConfig } from './connector.schema.js';

/** Paths in the config are relative to its folder. */
export function resolvePaths(config: Config, folder: string): void {
  for (const tenant of config.tenants.values()) {
    for (const connector of tenant.connectors.values()) resolveIn(connector, folder);
  }
}

function resolveIn(connector: ConnectorConfig, folder: string): void {
  if (connector.kind === 'openapi' && !/^https?:\/\//.test(connector.openapi)) {
    connector.openapi = resolve(folder, connector.openapi);
  }
  if (connector.kind === 'mcp') {
    const { mcp } = connector;
    mcp.cwd = resolve(folder, mcp.cwd);
    if (mcp.command?.includes('/')) mcp.command = resolve(folder, mcp.command);
  }
  const { tls } = connector;
  for (const key of ['ca', 'cert', 'key'] as const) {
    if (tls?.[key]) tls[key] = resolve(folder, tls[key]);
  }
}
