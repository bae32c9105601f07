import type * as api from '@bx/contract';
import { path } from '../path.js';
import type { Transport } from '../transport.js';

export const connectors = {
  connectors(): Promise<api.Connector[]> {
    return this.all('/v1/connectors');
  },

  connectorHealth(name: string): Promise<api.ConnectorHealth> {
    return this.request('GET', path`/v1/connectors/${name}/health`);
  },

  disableConnector(name: string, reason?: string): Promise<api.Connector> {
    return this.request('POST', path`/v1/connectors/${name}/disable`, { body: { reason } });
  },

  enableConnector(name: string, reason?: string): Promise<api.Connector> {
    return this.request('POST', path`/v1/connectors/${name}/enable`, { body: { reason } });
  },

  /** The keys with which a business system checks the tenant's identity tokens. */
  identityKeys(tenant: string): Promise<api.Jwks> {
    return this.request('GET', path`/v1/tenants/${tenant}/jwks.json`);
  },
} satisfies ThisType<Transport>;
