/** Calls that a cell makes at once should all have begun before its sandbox is stopped. */
const QUIET_MS = 250;

/**
 * A cell rests while one of its calls waits for a person or a subagent, and nothing else happens.
 * Its worker then stops the sandbox, and lends the cell's slot to others.
 */
export class Rest {
  isResting = false;
  /** When the cell began, or last rested. */
  awakeSince = performance.now();
  /** The calls that wait so. */
  waits = 0;
  private timer: NodeJS.Timeout | undefined;
  private change = Promise.withResolvers<void>();

  constructor(ended: AbortSignal) {
    ended.addEventListener('abort', () => this.set(false));
  }

  /** Resolves when `isResting` next changes, or the cell ends. */
  get changed(): Promise<void> {
    return this.change.promise;
  }

  async during<T>(wait: Promise<T>): Promise<T> {
    this.waits++;
    this.stir();
    try {
      return await wait;
    } finally {
      this.waits--;
      this.stir();
    }
  }

  /** Something has happened that the code may want to act on. */
  stir(): void {
    clearTimeout(this.timer);
    if (this.isResting) this.set(false);
    if (this.waits > 0) this.timer = setTimeout(() => this.set(true), QUIET_MS);
  }

  private set(isResting: boolean): void {
    this.isResting = isResting;
    this.awakeSince = performance.now();
    this.change.resolve();
    this.change = Promise.withResolvers();
  }
}
