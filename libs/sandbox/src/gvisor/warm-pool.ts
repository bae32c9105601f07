import { setMaxListeners } from 'node:events';
import { BxError } from '@bx/errors';
import type { PythonPool } from '../pooled-driver.js';
import type { GvisorKernel } from './gvisor-kernel.js';

/** Sandboxes that have started and run nothing. They have seen no tenant, so any may take one. */
export class WarmPool implements PythonPool {
  /** Oldest first, ready or still starting. */
  private readonly spares: Promise<GvisorKernel>[] = [];
  private readonly closing = new AbortController();

  constructor(
    private readonly size: number,
    private readonly start: (signal: AbortSignal) => Promise<GvisorKernel>,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  async warm(): Promise<void> {
    this.fill();
    await this.spares[0];
  }

  async take(): Promise<GvisorKernel> {
    this.fill();
    const next = this.spares.shift();
    // If it failed, this session starts its own, and reports the cause.
    const spare = await next?.catch(() => undefined);
    this.fill();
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

  private async startOne(): Promise<GvisorKernel> {
    const { signal } = this.closing;
    if (signal.aborted) throw new BxError('sandbox_unavailable', 'The worker is shutting down.');
    return this.start(signal);
  }
}
