import type { Config } from '@bx/config';
import { freeBytes } from '../limits/free-memory.js';

const LOOK_EVERY_MS = 50;
/** Running cells usually end and make room sooner than a restore of an evicted session would take. */
const EVICT_AFTER_MS = 1000;
/** Reading what is free takes several files, so a reading serves until it is this old or used up. */
const READING_LASTS_MS = 1000;

/** What is free, less the margin that the worker keeps. */
export function spareBytes({ sandbox }: Config): number {
  return freeBytes() - sandbox.minFreeMemoryMb * 2 ** 20;
}

interface Host {
  spareBytes(): number;
  /** Lets go of a sandbox that runs nothing. False if there is none, and none on its way out. */
  makeRoom(): boolean;
}

/**
 * Lets a cell run only if the worker could hold it and every other running cell at their limits.
 * Where the worker's own limit is reached, the system may kill it with all its sessions.
 */
export class MemoryRoom {
  private readonly waiting: { bytes: number; since: number; begin: () => void }[] = [];
  private promised = 0;
  private reading = { at: -Infinity, left: 0 };
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly host: Host) {}

  get isFull(): boolean {
    return this.waiting.length > 0;
  }

  /** Resolves, in order of asking, to a function that gives the room back. Calling it twice is harmless. */
  async take(bytes: number, signal?: AbortSignal): Promise<() => void> {
    const { promise, resolve: begin } = Promise.withResolvers<void>();
    const waiter = { bytes, since: performance.now(), begin };
    // A cell that is stopped meanwhile goes on at once, to its end.
    const giveUp = (): void => {
      if (this.waiting.includes(waiter)) this.admit(waiter);
    };
    this.waiting.push(waiter);
    this.look();
    if (signal?.aborted) giveUp();
    signal?.addEventListener('abort', giveUp);
    await promise;
    signal?.removeEventListener('abort', giveUp);

    return () => {
      this.promised -= bytes;
      bytes = 0;
      this.look();
    };
  }

  private look(): void {
    clearTimeout(this.timer);
    for (let next; (next = this.waiting[0]);) {
      if (!this.fits(next.bytes)) {
        const isAlone = this.promised === 0;
        const mayEvict = isAlone || performance.now() - next.since > EVICT_AFTER_MS;
        // A cell that is larger than the whole worker would wait for ever, so it runs alone.
        if ((mayEvict && this.host.makeRoom()) || !isAlone) break;
      }
      this.admit(next);
    }
    if (this.isFull) this.timer = setTimeout(() => this.look(), LOOK_EVERY_MS);
  }

  private admit(waiter: (typeof this.waiting)[number]): void {
    this.waiting.splice(this.waiting.indexOf(waiter), 1);
    this.promised += waiter.bytes;
    this.reading.left -= waiter.bytes;
    waiter.begin();
  }

  private fits(bytes: number): boolean {
    const now = performance.now();
    if (bytes > this.reading.left || now - this.reading.at > READING_LASTS_MS)
      this.reading = { at: now, left: this.host.spareBytes() - this.promised };
    return bytes <= this.reading.left;
  }
}
