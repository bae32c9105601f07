/** Adds up the time spent in waits, which come one at a time. */
export class WaitTimer {
  private finishedMs = 0;
  private startedAt: number | undefined;

  get totalMs(): number {
    const currentMs = this.startedAt === undefined ? 0 : performance.now() - this.startedAt;
    return this.finishedMs + currentMs;
  }

  async during<T>(wait: () => Promise<T>): Promise<T> {
    this.startedAt = performance.now();
    try {
      return await wait();
    } finally {
      this.finishedMs = this.totalMs;
      this.startedAt = undefined;
    }
  }
}
