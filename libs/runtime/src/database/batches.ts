interface Waiter<Item, Result> extends PromiseWithResolvers<Result> {
  item: Item;
}

/**
 * Lets many callers share one round trip. What arrives while a batch is under way goes into the
 * next, so no answer is older than its question, and nothing waits when the line is empty.
 */
export class Batches<Item, Result> {
  private readonly lines = new Map<string, Waiter<Item, Result>[]>();

  constructor(
    /** Resolves to a result for each item, in their order. */
    private readonly run: (line: string, items: Item[]) => Promise<Result[]>,
    /** How many of those waiting one batch takes. */
    private readonly fit: (items: Item[]) => number = ({ length }) => length,
  ) {}

  add(line: string, item: Item): Promise<Result> {
    const waiter = { item, ...Promise.withResolvers<Result>() };
    const waiting = this.lines.get(line);
    if (waiting) waiting.push(waiter);
    else void this.drain(line, [waiter]);
    return waiter.promise;
  }

  private async drain(line: string, waiting: Waiter<Item, Result>[]): Promise<void> {
    this.lines.set(line, waiting);
    // Items that are added in the same tick join the first batch.
    await Promise.resolve();
    while (waiting.length > 0) {
      const items = waiting.map(({ item }) => item);
      const batch = waiting.splice(0, this.fit(items));
      try {
        const results = await this.run(line, items.slice(0, batch.length));
        batch.forEach(({ resolve }, index) => resolve(results[index] as Result));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.lines.delete(line);
  }
}
