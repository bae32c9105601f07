import { randomUUID } from 'node:crypto';
import type { Platform } from '@bx/audit';
import type { Invocation } from './connector.js';

/**
 * What the proxy lends to a connector, so that it shares limits and tokens with other proxies.
 * `bx doctor` only looks at connectors, and loads them without one.
 */
export interface ConnectorHost {
  tenant: string;
  platform: Pick<Platform, 'db' | 'keyring' | 'wakeups' | 'log'>;
}

/** For asking a system what it offers, which is done for nobody in particular. */
export function ownInvocation(host?: ConnectorHost): Invocation {
  return { callId: randomUUID(), tenant: host?.tenant ?? '', subject: 'bx', isLoading: true };
}
