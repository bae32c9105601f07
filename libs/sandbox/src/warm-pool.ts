import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BxError } from '@bx/contract';
import type { PythonKernel, PythonPool } from './pooled-driver.js';

/** Lets the cell that took a spare run before the next one's start competes with it for CPU. */
const REFILL_DELAY_MS = 40;

/** Kernels that have started and run nothing. */
export class WarmPool implements PythonPool {
  /** Oldest first, ready or still starting. */
  private readonly spares: Promise<PythonKernel>[] = [];
  private readonly closing = new AbortController();

  constructor(
    private readonly size: number,
    private readonly start: (signal: AbortSignal) => Promise<PythonKernel>,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  /** Rejects if no kernel can start. */
  async warm(): Promise<void> {
    this.fill();
    if (this.size > 0) await this.spares[0];
    else await (await this.startOne()).release();
  }

  async take(): Promise<PythonKernel> {
    const next = this.spares.shift();
    void sleep(REFILL_DELAY_MS, null, { ref: false }).then(() => this.fill());
    // If it failed, this session starts its own, and reports the cause.
    const spare = await next?.catch(() => undefined);
    if (spare?.usable) return spare;
    await spare?.release();
    return this.startOne();
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.spares.splice(0).map(async (spare) => (await spare).release()));
  }

  private fill(): void {
    while (this.spares.length < this.size && !this.closing.signal.aborted) {
      const spare = this.startOne();
      spare.catch(() => undefined);
      this.spares.push(spare);
    }
  }

  private async startOne(): Promise<PythonKernel> {
    const { signal } = this.closing;
    if (signal.aborted) throw new BxError('sandbox_unavailable', 'The worker is shutting down.');
    return this.start(signal);
  }
}
