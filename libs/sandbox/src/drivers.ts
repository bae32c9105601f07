import type { Environment } from '@bx/config';
import { BxError } from '@bx/errors';
import { NamespacesDriver } from './namespaces/namespaces.driver.js';
import type { DriverOptions, SandboxDriver } from './sandbox.js';

const DRIVERS: Record<string, (options: DriverOptions) => Promise<SandboxDriver>> = {
  namespaces: (options) => NamespacesDriver.start(options),
};

export function driverOptions(env: Environment, socketDir: string): DriverOptions {
  return { socketDir, python: env.BX_PYTHON, font: env.BX_FONT, cgroup: env.BX_CGROUP };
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
