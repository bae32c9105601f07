import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import type { Config } from './config.schema.js';
import type { ConnectorConfig } from './connector.schema.js';

/** Paths in the config are relative to its folder. `ownPaths` are those that bx keeps elsewhere. */
export function resolvePaths(config: Config, file: string, ownPaths: string[]): void {
  const folder = resolve(dirname(file));
  const connectors = [...config.tenants].flatMap(([tenant, settings]) =>
    [...settings.connectors].map(([name, connector]) => ({ tenant, name, connector })),
  );
  for (const { connector } of connectors) resolveIn(connector, folder);

  const keys = connectors.flatMap(
    ({ connector }) => ('tls' in connector && connector.tls?.key) || [],
  );
  const privatePaths = [file, ...ownPaths, ...keys].map((path) => resolve(path));
  for (const { tenant, name, connector } of connectors) {
    if (connector.kind !== 'mcp' || !connector.mcp.command) continue;
    const id = JSON.stringify([resolve(file), tenant, name]);
    connector.mcp.surroundings = { id, folder, privatePaths };
  }
}

function resolveIn(connector: ConnectorConfig, folder: string): void {
  if (connector.kind === 'plugin') {
    connector.plugin = resolve(folder, connector.plugin);
    return;
  }
  if (connector.kind === 'openapi' && !/^https?:\/\//.test(connector.openapi)) {
    connector.openapi = resolve(folder, connector.openapi);
  }
  if (connector.kind === 'mcp') {
    const { mcp } = connector;
    mcp.cwd = resolve(folder, mcp.cwd);
    for (const key of ['read', 'write'] as const) {
      mcp[key] = mcp[key].map((path) => resolve(folder, path.replace(/^~(?=\/|$)/, homedir)));
    }
    if (mcp.command?.includes('/')) mcp.command = resolve(folder, mcp.command);
  }
  const { tls } = connector;
  for (const key of ['ca', 'cert', 'key'] as const) {
    if (tls?.[key]) tls[key] = resolve(folder, tls[key]);
  }
}
