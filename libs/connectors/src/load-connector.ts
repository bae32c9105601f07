import type { ConnectorConfig } from '@bx/config';
import { BxError, rootMessageOf } from '@bx/errors';
import type { ConnectorHost } from './connector-host.js';
import type { Connector } from './connector.js';
import { Upstream } from './http/upstream.js';
import { OpenApiConnector } from './openapi/openapi.connector.js';

export async function loadConnector(
  name: string,
  config: ConnectorConfig,
  host?: ConnectorHost,
): Promise<Connector> {
  try {
    return await OpenApiConnector.load(name, config, new Upstream(name, config, host));
  } catch (cause) {
    const reason = cause instanceof BxError ? cause.message : rootMessageOf(cause);
    const message = `The connector "${name}" cannot load ${config.openapi}: ${reason}`;
    throw new BxError('invalid_config', message, { cause });
  }
}
