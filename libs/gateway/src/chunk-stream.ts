import { setImmediate as nextTurn } from 'node:timers/promises';

/** Enough that neither Postgres nor the sandbox waits for the other, however large the chunks. */
const MIN_UNDER_WAY = 3;
/** More may be under way if they are small, so that they share their commits. */
const MAX_CHARS_UNDER_WAY = 1024 * 1024;

interface Steps<Chunk> {
  charsOf(chunk: Chunk): number;
  commit(chunk: Chunk, place: number): Promise<unknown>;
  release(chunk: Chunk): Promise<void>;
}

/** Releases a list's chunks in order, each only once it and all before it are committed. */
export class ChunkStream<Chunk> {
  count = 0;
  private readonly underWay: { released: Promise<void>; chars: number }[] = [];
  private chars = 0;
  private hasFailed = false;
  private turn?: Promise<void>;

  constructor(private readonly steps: Steps<Chunk>) {}

  /** Resolves when there is room for another. Throws if an earlier chunk has failed. */
  async add(chunk: Chunk): Promise<void> {
    const released = this.pass(chunk, this.count++, this.underWay.at(-1)?.released);
    released.catch(() => (this.hasFailed = true));
    const chars = this.steps.charsOf(chunk);
    this.underWay.push({ released, chars });
    this.chars += chars;
    if (this.hasFailed) await released;
    while (this.underWay.length >= MIN_UNDER_WAY && this.chars > MAX_CHARS_UNDER_WAY) {
      const oldest = this.underWay.shift()!;
      this.chars -= oldest.chars;
      await oldest.released;
    }
  }

  /** Whether or not it throws, nothing is under way afterwards. */
  async drain(): Promise<void> {
    await this.underWay.at(-1)?.released;
  }

  private async pass(chunk: Chunk, place: number, previous?: Promise<void>): Promise<void> {
    // The request for the next page goes out first, and one page's chunks are committed together.
    this.turn ??= nextTurn().then(() => (this.turn = undefined));
    const committed = this.turn.then(() => this.steps.commit(chunk, place));
    await Promise.allSettled([previous, committed]);
    await previous;
    await committed;
    await this.steps.release(chunk);
  }
}
