import type { Limiter } from '../limits/limiter.js';
import type { PythonKernel, PythonPool } from '../pooled-driver.js';
import type { PythonRuntime } from '../python-runtime.js';
import { makeSocketFolder } from '../socket-folders.js';
import { WarmPool } from '../warm-pool.js';
import { inBubblewrap } from './bubblewrap.js';
import { ForkedKernel } from './forked-kernel.js';
import { Template } from './template.js';

/** The template needs /proc and its tenant's sockets; each fork covers both before user code. */
const TEMPLATE_MOUNTS = [
  ...['--proc', '/proc', '--dir', '/run/bx', '--dir', '/dev/shm'],
  ...['/dev/null', '/dev/zero', '/dev/urandom'].flatMap((path) => ['--dev-bind', path, path]),
];

/** One tenant's template, and its forks that have run nothing. */
export class TenantPool implements PythonPool {
  private template: Template | undefined;
  private readonly spares: WarmPool;

  constructor(
    private readonly python: PythonRuntime,
    private readonly folder: string,
    private readonly limiter: Limiter,
    size: number,
  ) {
    makeSocketFolder(folder);
    this.spares = new WarmPool(size, () => this.fork());
  }

  warm(): Promise<void> {
    return this.spares.warm();
  }

  take(): Promise<PythonKernel> {
    return this.spares.take();
  }

  async close(): Promise<void> {
    await Promise.all([this.spares.close(), this.template?.stop()]);
  }

  private async fork(): Promise<ForkedKernel> {
    if (!this.template?.alive) {
      const module = ['bx_kernel.template', ...this.templateFlags()];
      const program = this.python.program(module, [this.folder, '/run/sandboxes']);
      this.template = new Template(inBubblewrap(program, TEMPLATE_MOUNTS));
    }
    return ForkedKernel.start(this.template, this.folder, this.limiter);
  }

  private templateFlags(): string[] {
    if (this.limiter.name !== 'rlimits') return [];
    // Linux exempts root from the process rlimit, and a fork bomb would outrun the watchdog.
    return process.getuid?.() === 0 ? ['--pin', '--no-fork'] : ['--pin'];
  }
}
