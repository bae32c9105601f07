import { setTimeout as sleep } from 'node:timers/promises';
import type { CellWatch } from './cell-watchdog.js';
import type { KernelHost } from './kernel-host.js';
import type { SuspendOutcome } from './sandbox.js';

const SAMPLE_MS = 100;
const BUSY_CPU_MS = 20;

/** Stops and continues a kernel in the middle of one cell, and never after that cell's end. */
export class Suspension {
  private stopping: Promise<boolean> | undefined;
  private isOver = false;

  constructor(
    private readonly host: KernelHost,
    private readonly watch: CellWatch,
  ) {}

  async suspend(): Promise<SuspendOutcome> {
    const cpuBefore = this.host.cpuMs();
    await sleep(SAMPLE_MS);
    if (this.isOver || this.host.cpuMs() - cpuBefore > BUSY_CPU_MS) return 'busy';

    if (!(await (this.stopping = this.host.suspend()))) return 'failed';
    this.watch.suspend();
    return 'suspended';
  }

  resume(): void {
    if (this.isOver) return;
    this.watch.resume();
    this.host.resume();
  }

  /** Resolves when no signal is still on its way. */
  async close(): Promise<void> {
    this.isOver = true;
    this.watch.close();
    await this.stopping;
  }
}
