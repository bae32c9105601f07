import { type Logger, loggable } from '../logging/logger.js';
import { failuresIn } from './attempt-each.js';

/** Work that never overlaps itself. A failure is logged when it first appears, not on every try. */
export class Task {
  running: Promise<void> | undefined;
  private failing = new Set<string>();

  constructor(
    private readonly name: string,
    private readonly log: Logger,
    private readonly work: () => Promise<void>,
  ) {}

  /** True if it is not running, and its last run did not fail. */
  get isDone(): boolean {
    return !this.running && this.failing.size === 0;
  }

  start(): Promise<void> {
    return (this.running ??= this.run().finally(() => (this.running = undefined)));
  }

  private async run(): Promise<void> {
    const failing = new Set<string>();
    try {
      await this.work();
    } catch (thrown) {
      for (const { label, error } of failuresIn(thrown)) {
        const facts = { ...label, ...loggable(error) };
        const key = JSON.stringify([label, facts.code]);
        failing.add(key);
        if (this.failing.has(key)) continue;
        this.log.warn(facts, `${this.name} failed, and will be tried again`);
      }
    }
    this.failing = failing;
  }
}
