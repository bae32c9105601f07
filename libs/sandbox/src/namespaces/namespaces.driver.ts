import { DEFAULT_WARM_SANDBOXES } from '@bx/config';
import { chooseLimiter } from '../limits/choose-limiter.js';
import { PooledDriver } from '../pooled-driver.js';
import { PythonRuntime } from '../python-runtime.js';
import type { DriverOptions, SandboxDriver } from '../sandbox.js';
import { inBubblewrap } from './bubblewrap.js';
import { TenantPool } from './tenant-pool.js';

/** Python sandboxes as forks of a per-tenant template, each in Linux namespaces of its own. */
export async function startNamespacesDriver(options: DriverOptions): Promise<SandboxDriver> {
  const { warmSandboxes = DEFAULT_WARM_SANDBOXES } = options;
  const python = await PythonRuntime.find(options);
  const limiter = chooseLimiter(options.cgroup);

  return new PooledDriver(python, options.socketDir, () => ({
    name: 'namespaces',
    limiter,
    hostTasksPerTask: 1,
    launch: inBubblewrap,
    pythonPool: (folder) => new TenantPool(python, folder, limiter, warmSandboxes),
  }));
}
