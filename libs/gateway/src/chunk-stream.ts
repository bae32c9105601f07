import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Json } from '@bx/contract';

/** Enough that neither Postgres nor the sandbox waits for the other, and that commits are shared. */
const MAX_UNDER_WAY = 3;

interface Steps {
  commit(rows: Json[], place: number): Promise<unknown>;
  release(rows: Json[]): Promise<void>;
}

/** Releases a list's chunks in order, each only once it and all before it are committed. */
export class ChunkStream {
  count = 0;
  private readonly underWay: Promise<void>[] = [];

  constructor(private readonly steps: Steps) {}

  /** Resolves when there is room for another. Throws if an earlier chunk has failed. */
  async add(rows: Json[]): Promise<void> {
    const released = this.pass(rows, this.count++, this.underWay.at(-1));
    released.catch(() => undefined);
    if (this.underWay.push(released) >= MAX_UNDER_WAY) await this.underWay.shift();
  }

  /** Whether or not it throws, nothing is under way afterwards. */
  async drain(): Promise<void> {
    await this.underWay.at(-1);
  }

  private async pass(rows: Json[], place: number, previous?: Promise<void>): Promise<void> {
    // The request for the next page goes out first, and is answered during this work.
    const committed = nextTurn().then(() => this.steps.commit(rows, place));
    await Promise.allSettled([previous, committed]);
    await previous;
    await committed;
    await this.steps.release(rows);
  }
}
