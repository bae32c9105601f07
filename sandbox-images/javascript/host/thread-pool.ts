import type { ThreadData } from '../messages.js';
import { CellThread } from './cell-thread.js';

/** One for the next cell, and one for the cell that arrives while that runs. */
const KEPT_THREADS = 2;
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
    try {
      await thread.ready;
      return await use(thread);
    } finally {
      this.idle.push(thread);
      this.trimming.refresh();
    }
  }

  private trim(): void {
    for (const thread of this.idle.splice(0, this.idle.length - KEPT_THREADS)) thread.retire();
  }
}
