import { DEFAULT_WARM_SANDBOXES } from '@bx/config';
import { BxError } from '@bx/contract';
import { chooseLimiter } from '../limits/choose-limiter.js';
import { PooledDriver } from '../pooled-driver.js';
import { PythonRuntime } from '../python-runtime.js';
import type { DriverOptions, SandboxDriver } from '../sandbox.js';
import { giveToParentsOwner } from '../socket-folders.js';
import { WarmPool } from '../warm-pool.js';
import { GvisorKernel, HOST_TASKS_PER_TASK } from './gvisor-kernel.js';
import { flagsFor, Runsc } from './runsc.js';

/** One runsc sandbox for each Python session, from a warm pool. */
export async function startGvisorDriver(options: DriverOptions): Promise<SandboxDriver> {
  const { gvisor = { runsc: 'runsc' }, warmSandboxes = DEFAULT_WARM_SANDBOXES } = options;
  const flags = await flagsFor(gvisor);
  if (process.getuid?.() !== 0) {
    throw new BxError('sandbox_unavailable', 'The gvisor driver needs its worker to run as root.');
  }
  const limiter = chooseLimiter(options.cgroup);
  if (limiter.name === 'rlimits') {
    throw new BxError(
      'sandbox_unavailable',
      `The gvisor driver needs a cgroup for each sandbox. ${limiter.warning} docs/guides/deploy.md says how to delegate one.`,
    );
  }
  const python = await PythonRuntime.find(options);

  return new PooledDriver(python, options.socketDir, (folder) => {
    giveToParentsOwner(folder);
    const runsc = new Runsc(gvisor.runsc, flags);
    // Its sandboxes have seen no tenant, so any may take one.
    const pool = new WarmPool(warmSandboxes, (signal) =>
      GvisorKernel.start({ runsc, python, limiter }, folder, signal),
    );
    return {
      name: 'gvisor',
      limiter,
      hostTasksPerTask: HOST_TASKS_PER_TASK,
      launch: (program) => runsc.launch(program),
      pythonPool: () => pool,
      close: () => runsc.close(),
    };
  });
}
