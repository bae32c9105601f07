import type { Socket } from 'node:net';
import type { Transfer, TransferReport } from './transfer.js';
import { WaitTimer } from './wait-timer.js';

/** Feeds a snapshot to a kernel. Each chunk follows its length, and an empty one ends it. */
export class SnapshotSender implements Transfer {
  readonly waiting = new WaitTimer();
  private sending: Promise<void> | undefined;
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly chunks: AsyncIterable<Buffer>,
  ) {}

  start(abort: () => void): void {
    this.sending = this.sendAll().catch((error: unknown) => {
      this.failure = { error };
      abort();
    });
  }

  async finish(report: TransferReport): Promise<void> {
    if (!report.error) await this.sending;
  }

  /** Throws what the source of the chunks threw, if it did. */
  rethrow(): void {
    if (this.failure) throw this.failure.error;
  }

  private async sendAll(): Promise<void> {
    const source = this.chunks[Symbol.asyncIterator]();
    let sent = Promise.resolve();
    for (;;) {
      // The next chunk is fetched while the kernel reads the last one.
      const next = await this.waiting.during(() => source.next());
      await sent;
      if (next.done) return this.send(Buffer.alloc(0));
      if (this.socket.destroyed) return void (await source.return?.());
      if (next.value.length > 0) sent = this.send(next.value);
    }
  }

  /** A socket that fails means a kernel that has gone, which the sandbox sees for itself. */
  private send(chunk: Buffer): Promise<void> {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(chunk.length);
    this.socket.write(length);
    return new Promise((resolve) => this.socket.write(chunk, () => resolve()));
  }
}
