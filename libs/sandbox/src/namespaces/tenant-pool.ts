import { mkdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { BxError } from '@bx/errors';
import type { Limiter } from '../limits/limiter.js';
import { ForkedKernel } from './forked-kernel.js';
import type { Jail } from './jail.js';
import { Scanner } from './scanner.js';
import { Template } from './template.js';

/** Lets the cell that took the spare run before the next fork competes with it for CPU. */
const REFILL_DELAY_MS = 25;

/** One tenant's template and scanner, and a spare kernel that has run nothing. */
export class TenantPool {
  readonly scanner: Scanner;
  private template: Template | undefined;
  private spare: Promise<ForkedKernel | undefined> | undefined;
  private closed = false;

  constructor(
    private readonly jail: Jail,
    private readonly folder: string,
    private readonly limiter: Limiter,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.scanner = new Scanner(jail.scanner());
  }

  async warm(): Promise<void> {
    const kernel = this.spare ?? this.fork();
    this.spare = kernel.catch(() => undefined);
    await Promise.all([kernel, this.scanner.scan('', { imports: [], allow: [] })]);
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
    await Promise.all([this.template?.stop(), this.scanner.stop()]);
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
      this.template = new Template(this.jail.template(this.folder, this.templateFlags()));
    }
    return ForkedKernel.start(this.template, this.folder, this.limiter);
  }

  private templateFlags(): string[] {
    if (this.limiter.name !== 'rlimits') return [];
    // Linux exempts root from the process rlimit, and a fork bomb would outrun the watchdog.
    return process.getuid?.() === 0 ? ['--pin', '--no-fork'] : ['--pin'];
  }
}
