import type { Directory } from '@bx/gateway';
import { findIdleFlows } from '@bx/policy';
import type { LiveConfig, Logger } from '@bx/runtime';

/**
 * Logs each name under `flows` that matches nothing, now and after each change of the config. It
 * cannot refuse them, since a connector that is down has no operations.
 */
export function warnOfIdleFlows(config: LiveConfig, directory: Directory, log: Logger): void {
  const warn = (): void => {
    for (const [tenant, { flows }] of config.current.tenants) {
      for (const problem of findIdleFlows(flows, directory.operationsOf(tenant))) {
        log.warn({ tenant }, `Check flows in the config: ${problem}`);
      }
    }
  };
  warn();
  config.follow(() => ({ commit: warn }));
}
