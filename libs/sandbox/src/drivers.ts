import type { Environment } from '@bx/config';
import { BxError } from '@bx/contract';
import { startGvisorDriver } from './gvisor/gvisor.driver.js';
import { startNamespacesDriver } from './namespaces/namespaces.driver.js';
import type { DriverOptions, SandboxDriver } from './sandbox.js';

const DRIVERS: Record<string, (options: DriverOptions) => Promise<SandboxDriver>> = {
  namespaces: startNamespacesDriver,
  gvisor: startGvisorDriver,
};

export function driverOptions(env: Environment, socketDir: string, pins?: string[]): DriverOptions {
  const gvisor = {
    runsc: env.BX_RUNSC,
    platform: env.BX_RUNSC_PLATFORM,
  };
  return {
    socketDir,
    python: env.BX_PYTHON,
    added: { folder: env.BX_LIBRARIES, pins },
    font: env.BX_FONT,
    cgroup: env.BX_CGROUP,
    warmSandboxes: env.BX_WARM_SANDBOXES,
    gvisor,
  };
}

/** Rejects, naming the cause, if the isolation does not work: code never runs bare. */
export async function startDriver(name: string, options: DriverOptions): Promise<SandboxDriver> {
  const start = DRIVERS[name];
  if (start) return start(options);
  throw new BxError(
    'sandbox_unavailable',
    `This version has no "${name}" sandbox driver. Available: ${Object.keys(DRIVERS).join(', ')}.`,
  );
}
