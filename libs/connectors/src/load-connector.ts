import type { ConnectorConfig } from '@bx/config';
import { BxError, rootMessageOf, scalarText } from '@bx/contract';
import { type Connector, UpstreamError } from '@bx/plugin';
import type { ConnectorHost } from './connector-host.js';
import { Upstream } from './http/upstream.js';
import { OpenApiConnector } from './openapi/openapi.connector.js';

const MAX_QUOTED_CHARS = 500;

export async function loadConnector(
  name: string,
  config: ConnectorConfig,
  host?: ConnectorHost,
): Promise<Connector> {
  try {
    return await load(name, config, host);
  } catch (cause) {
    const file = sourceOf(config);
    const source = file ? ` ${file}` : '';
    const message = `The connector "${name}" cannot load${source}: ${reasonOf(cause)}`;
    throw new BxError('invalid_config', message, { cause });
  }
}

/** The file or address that a connector is made from, if it has one. */
export function sourceOf(config: ConnectorConfig): string | undefined {
  if (config.kind === 'openapi') return config.openapi;
  if (config.kind === 'odata') return config.odata;
  return config.kind === 'plugin' ? config.plugin : undefined;
}

/** The MCP SDK is slow to import, so each further kind is loaded only where it is used. */
async function load(
  name: string,
  config: ConnectorConfig,
  host?: ConnectorHost,
): Promise<Connector> {
  switch (config.kind) {
    case 'openapi':
      return OpenApiConnector.load(name, config, host);
    case 'odata':
      return (await import('./odata/odata.connector.js')).ODataConnector.load(name, config, host);
    case 'mcp':
      return (await import('./mcp/mcp.connector.js')).McpConnector.load(name, config, host);
    case 'sql':
      return (await import('./sql/sql.connector.js')).SqlConnector.load(name, config, host);
    case 'http': {
      const { declaredConnector } = await import('./declared/declared-connector.js');
      return declaredConnector(name, config, new Upstream(name, config, host));
    }
    case 'plugin':
      return (await import('./plugin/plugin.connector.js')).PluginConnector.load(
        name,
        config,
        host,
      );
  }
}

/** Loading reads no business data, so the system's own words can be shown. */
function reasonOf(error: unknown): string {
  if (!(error instanceof BxError)) return rootMessageOf(error);
  const body = error instanceof UpstreamError && error.facts.body;
  return body ? `${error.message}: ${scalarText(body).slice(0, MAX_QUOTED_CHARS)}` : error.message;
}
