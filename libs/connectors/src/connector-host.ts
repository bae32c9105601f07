import type { Platform } from '@bx/platform';

/**
 * What the proxy lends to a connector, so that it shares limits and tokens with other proxies.
 * `bx doctor` only looks at connectors, and loads them without one.
 */
export interface ConnectorHost {
  tenant: string;
  platform: Pick<Platform, 'db' | 'keyring' | 'wakeups' | 'log'>;
}
