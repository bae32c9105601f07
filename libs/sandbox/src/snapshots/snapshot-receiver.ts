import type { Socket } from 'node:net';
import type { SnapshotRequest } from '../sandbox.js';
import type { Transfer, TransferReport } from './transfer.js';
import { WaitTimer } from './wait-timer.js';

const CHUNK_BYTES = 4_000_000;

/** Gathers what a kernel sends into chunks, and stops reading while one is being written. */
export class SnapshotReceiver implements Transfer {
  readonly waiting = new WaitTimer();
  private readonly complete = Promise.withResolvers<void>();
  private parts: Buffer[] = [];
  private heldBytes = 0;
  private receivedBytes = 0;
  private report: TransferReport | undefined;
  private abort: (() => void) | undefined;
  private writing: Promise<void> = Promise.resolve();
  private failure: { error: unknown } | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly request: SnapshotRequest,
  ) {}

  start(abort: () => void): void {
    this.abort = abort;
    this.socket.on('data', this.onData).resume();
  }

  async finish(report: TransferReport): Promise<void> {
    this.report = report;
    this.checkCount();
    await this.complete.promise;
    if (!report.error && this.heldBytes > 0) this.flush();
  }

  /** Waits for the last write, and throws what a failed one threw. */
  async close(): Promise<void> {
    this.socket.off('data', this.onData);
    await this.writing;
    this.socket.pause();
    if (this.failure) throw this.failure.error;
  }

  private readonly onData = (data: Buffer): void => {
    this.receivedBytes += data.length;
    if (!this.checkCount()) return;
    if (this.heldBytes + data.length > CHUNK_BYTES) this.flush();
    this.parts.push(data);
    this.heldBytes += data.length;
  };

  /** False if the kernel has sent more than it may, or more than it says it has. */
  private checkCount(): boolean {
    if (this.receivedBytes > Math.min(this.request.maxBytes, this.report?.bytes ?? Infinity)) {
      this.abort?.();
      return false;
    }
    if (this.receivedBytes === this.report?.bytes) this.complete.resolve();
    return true;
  }

  private flush(): void {
    const chunk = Buffer.concat(this.parts);
    this.parts = [];
    this.heldBytes = 0;
    this.socket.pause();
    this.writing = this.writing.then(() => this.write(chunk));
  }

  /** After a failure the rest is read and dropped, so that the kernel finishes and lives on. */
  private async write(chunk: Buffer): Promise<void> {
    try {
      if (!this.failure) await this.waiting.during(() => this.request.write(chunk));
    } catch (error) {
      this.failure = { error };
    }
    this.socket.resume();
  }
}
