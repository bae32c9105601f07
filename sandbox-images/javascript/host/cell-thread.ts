import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Image, Job, ThreadData, ThreadMessage, Turn } from '../messages.js';

const TICK_MS = 50;
/** Some built-ins never look at the stop flag. */
const STOP_PATIENCE_MS = 150;
/** Ample, so that QuickJS's own limit is met first. */
const STACK_MB = 32;
const V8_HEAP_MB = 1024;

type Progress = Exclude<ThreadMessage, { image: Image } | { ready: true }>;

/** The main thread's handle on a thread that runs cells. */
export class CellThread {
  alive = true;
  readonly ready: Promise<unknown>;
  private readonly worker: Worker;
  private readonly stopFlag = new Int32Array(new SharedArrayBuffer(4));
  private readonly suspendFlag = new Int32Array(new SharedArrayBuffer(4));
  private onMessage: ((message: ThreadMessage) => void) | undefined;
  private lastResort: NodeJS.Timeout | undefined;

  constructor(modules: ThreadData['modules']) {
    this.worker = new Worker(new URL('../thread/main.js', import.meta.url), {
      workerData: {
        modules,
        stopFlag: this.stopFlag,
        suspendFlag: this.suspendFlag,
      } satisfies ThreadData,
      resourceLimits: { stackSizeMb: STACK_MB, maxOldGenerationSizeMb: V8_HEAP_MB },
    });
    this.ready = once(this.worker, 'message');
    this.ready.catch(() => undefined);
    this.worker.on('message', (message: ThreadMessage) => this.onMessage?.(message));
    this.worker.on('error', (error: NodeJS.ErrnoException) => {
      console.error(error);
      this.end(error.code === 'ERR_WORKER_OUT_OF_MEMORY' ? 'out_of_memory' : 'sandbox_crashed');
    });
  }

  /** Resolves to the session's next image, or to nothing if the cell was stopped. */
  async run(job: Job, onProgress: (message: Progress) => void): Promise<Image | undefined> {
    const { promise, resolve } = Promise.withResolvers<Image | undefined>();
    // Time spent computing counts even while a call is pending, which the worker cannot see.
    const busyMs = (): number => this.worker.performance.eventLoopUtilization().active;
    const limitMs = busyMs() + job.cell.timeoutMs;
    const watch = setInterval(() => busyMs() >= limitMs && this.stop(), TICK_MS);
    const relax = (): void => {
      clearInterval(watch);
      clearTimeout(this.lastResort);
    };

    this.onMessage = (message) => {
      if ('ready' in message) return;
      if ('image' in message) return resolve(message.image);
      if ('report' in message || 'stopped' in message) relax();
      onProgress(message);
      if ('stopped' in message) resolve(undefined);
    };
    Atomics.store(this.stopFlag, 0, 0);
    this.setSuspended(false);
    this.worker.postMessage(job, job.image ? [job.image.heap.memory.buffer as ArrayBuffer] : []);

    const image = await promise;
    relax();
    this.onMessage = this.lastResort = undefined;
    return image;
  }

  giveTurn(turn: Turn): void {
    this.worker.postMessage({ turn });
  }

  setSuspended(isSuspended: boolean): void {
    Atomics.store(this.suspendFlag, 0, Number(isSuspended));
    Atomics.notify(this.suspendFlag, 0);
  }

  /** Interrupts the running cell. */
  stop(): void {
    Atomics.store(this.stopFlag, 0, 1);
    this.setSuspended(false);
    this.lastResort ??= setTimeout(() => this.end('timeout'), STOP_PATIENCE_MS);
  }

  retire(): void {
    this.alive = false;
    void this.worker.terminate();
  }

  private end(reason: 'timeout' | 'out_of_memory' | 'sandbox_crashed'): void {
    this.retire();
    this.onMessage?.({ stopped: { reason } });
  }
}
