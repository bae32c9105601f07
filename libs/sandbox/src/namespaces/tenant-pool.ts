import { setTimeout as sleep } from 'node:timers/promises';
import { BxError } from '@bx/errors';
import type { Limiter } from '../limits/limiter.js';
import type { PythonPool } from '../pooled-driver.js';
import type { PythonRuntime } from '../python-runtime.js';
import { makeSocketFolder } from '../socket-folders.js';
import { inBubblewrap } from './bubblewrap.js';
import { ForkedKernel } from './forked-kernel.js';
import { Template } from './template.js';

/** Lets the cell that took the spare run before the next fork competes with it for CPU. */
const REFILL_DELAY_MS = 25;

/** The template needs /proc and its tenant's sockets; each fork covers both before user code. */
const TEMPLATE_MOUNTS = ['--proc', '/proc', '--dir', '/run/bx', '--dir', '/dev/shm'];

/** One tenant's template, and a spare kernel that has run nothing. */
export class TenantPool implements PythonPool {
  private template: Template | undefined;
  private spare: Promise<ForkedKernel | undefined> | undefined;
  private closed = false;

  constructor(
    private readonly python: PythonRuntime,
    private readonly folder: string,
    private readonly limiter: Limiter,
  ) {
    makeSocketFolder(folder);
  }

  async warm(): Promise<void> {
    const kernel = this.spare ?? this.fork();
    this.spare = kernel.catch(() => undefined);
    await kernel;
  }

  async take(): Promise<ForkedKernel> {
    const pending = this.spare;
    this.spare = undefined;
    void this.refill();

    const spare = await pending;
    if (spare?.usable) return spare;
    await spare?.release();
    return this.fork();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.template?.stop();
    await (await this.spare)?.release();
  }

  private async refill(): Promise<void> {
    await sleep(REFILL_DELAY_MS, null, { ref: false });
    // If this fork fails, the next session forks for itself and reports the cause.
    this.spare ??= this.fork().catch(() => undefined);
  }

  private async fork(): Promise<ForkedKernel> {
    if (this.closed) throw new BxError('sandbox_unavailable', 'The worker is shutting down.');
    if (!this.template?.alive) {
      const module = ['bx_kernel.template', ...this.templateFlags()];
      const program = this.python.program(module, [this.folder, '/run/sandboxes']);
      this.template = new Template(inBubblewrap(program, { flags: TEMPLATE_MOUNTS }));
    }
    return ForkedKernel.start(this.template, this.folder, this.limiter);
  }

  private templateFlags(): string[] {
    if (this.limiter.name !== 'rlimits') return [];
    // Linux exempts root from the process rlimit, and a fork bomb would outrun the watchdog.
    return process.getuid?.() === 0 ? ['--pin', '--no-fork'] : ['--pin'];
  }
}
