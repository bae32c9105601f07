import { setImmediate as nextIteration } from 'node:timers/promises';

/**
 * Lets one waiter go on in each iteration of the event loop, a tenant at a time. Node accepts one
 * connection in an iteration, so if hundreds of runs all took a step in each, new callers would
 * wait for seconds even to be refused.
 */
export class LoopTurns {
  /** The tenant that is next comes first. */
  private readonly lines = new Map<string, (() => void)[]>();
  private isServing = false;

  take(tenant: string): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const line = this.lines.get(tenant) ?? [];
    line.push(resolve);
    this.lines.set(tenant, line);
    if (!this.isServing) void this.serve();
    return promise;
  }

  private async serve(): Promise<void> {
    this.isServing = true;
    // A map's iterator also visits what is added meanwhile.
    for (const [tenant, line] of this.lines) {
      line.shift()?.();
      this.lines.delete(tenant);
      if (line.length > 0) this.lines.set(tenant, line);
      await nextIteration();
    }
    this.isServing = false;
  }
}
