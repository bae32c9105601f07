import { resolve } from 'node:path';
import type { Config } from './config.schema.js';

/** Paths in the config are relative to its folder. */
export function resolvePaths(config: Config, folder: string): void {
  for (const tenant of config.tenants.values()) {
    for (const connector of tenant.connectors.values()) {
      if (!/^https?:\/\//.test(connector.openapi)) {
        connector.openapi = resolve(folder, connector.openapi);
      }
    }
  }
}
