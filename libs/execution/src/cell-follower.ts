import type { Interruption, ProxyControl } from '@bx/rpc';
import type { Sandbox } from '@bx/sandbox';
import type { CellPlace } from './cell-place.js';

/** Acts on what the proxy says of a running cell: that it rests, goes on, or is interrupted. */
export class CellFollower {
  /** Spent waiting for a turn after a rest, which is not the cell's own time. */
  queuedMs = 0;
  interruption: Interruption | undefined;
  isSuspended = false;
  private readonly interrupting = new AbortController();
  private isOver = false;

  constructor(
    private readonly proxy: ProxyControl,
    private readonly sandbox: Pick<Sandbox, 'socketPath' | 'suspend' | 'resume'>,
    private readonly place: CellPlace,
  ) {
    void this.follow().catch(() => this.interrupt('retry'));
  }

  get interrupted(): AbortSignal {
    return this.interrupting.signal;
  }

  close(): void {
    this.isOver = true;
  }

  private async follow(): Promise<void> {
    while (!this.isOver) {
      const news = await this.proxy.newsOf(this.sandbox.socketPath, this.isSuspended);
      if (this.isOver || news === 'ended') return;
      if (news !== 'resting' && news !== 'awake') return this.interrupt(news);
      await (news === 'resting' ? this.rest() : this.wake());
    }
  }

  private async rest(): Promise<void> {
    const outcome = await this.sandbox.suspend();
    this.isSuspended = outcome === 'suspended';
    if (this.isSuspended) this.place.rest();
    if (outcome === 'failed') this.interrupt('parked');
  }

  private async wake(): Promise<void> {
    const startedAt = performance.now();
    await this.place.takeTurn();
    this.queuedMs += performance.now() - startedAt;
    if (this.isOver) return;
    this.isSuspended = false;
    this.sandbox.resume();
  }

  private interrupt(reason: Interruption): void {
    if (this.isOver) return;
    this.interruption = reason;
    this.isOver = true;
    this.interrupting.abort();
  }
}
