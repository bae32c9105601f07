import type { ThreadData } from '../messages.js';
import { CellThread } from './cell-thread.js';

/** One for the next cell, and one for the cell that arrives while that runs. */
const KEPT_THREADS = 2;
/** A cell that runs this long may well meet another, which should not wait for a thread to start. */
const SPARE_AFTER_MS = 500;
const RETIRE_AFTER_MS = 10_000;

/** Each running cell has a thread to itself, so that none can delay another. Idle sessions have none. */
export class ThreadPool {
  /** The most recently used is last. */
  private idle: CellThread[] = [];
  private readonly trimming = setTimeout(() => this.trim(), RETIRE_AFTER_MS);

  constructor(private readonly modules: ThreadData['modules']) {}

  async lend<T>(use: (thread: CellThread) => Promise<T>): Promise<T> {
    this.idle = this.idle.filter(({ alive }) => alive);
    const thread = this.idle.pop() ?? new CellThread(this.modules);
    const spare = setTimeout(() => this.keepSpare(), SPARE_AFTER_MS);
    try {
      await thread.ready;
      return await use(thread);
    } finally {
      clearTimeout(spare);
      this.idle.push(thread);
      this.trimming.refresh();
    }
  }

  private keepSpare(): void {
    if (this.idle.length === 0) this.idle.push(new CellThread(this.modules));
  }

  private trim(): void {
    for (const thread of this.idle.splice(0, this.idle.length - KEPT_THREADS)) thread.retire();
  }
}
