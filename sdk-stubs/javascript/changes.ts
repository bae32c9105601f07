import { descriptionOf } from './catalog.js';
import { invalid } from './errors.js';
import { request } from './transport.js';

export interface Invocation {
  operation: string;
  arguments: object;
}

/** Many writes, shown to an approver once and sent together. */
export class ChangeSet {
  static current: ChangeSet | undefined;

  /** In the order of the calls, which is not the order in which their effects become known. */
  private readonly calls: Promise<Invocation | undefined>[] = [];

  /** Resolves to what each write returned, in order. */
  static async run(reason: string, collect: () => unknown): Promise<unknown[]> {
    if (typeof collect !== 'function') {
      throw invalid('Use: await bx.changes("reason", async () => { … })');
    }
    if (ChangeSet.current) throw invalid('A change set cannot be inside another, or beside one');

    const set = (ChangeSet.current = new ChangeSet());
    try {
      await collect();
    } finally {
      ChangeSet.current = undefined;
    }
    const writes = (await Promise.all(set.calls)).filter(Boolean);
    return writes.length > 0 ? request('bx.changes', { reason, writes }) : [];
  }

  /** False for a read, which goes ahead as usual. */
  async collects(invocation: Invocation | Promise<Invocation>): Promise<boolean> {
    const write = ifWrite(invocation);
    // Code that is still collecting may handle a failure. A later one must stop the whole set.
    const noted = write.catch(() => (ChangeSet.current === this ? undefined : write));
    noted.catch(() => undefined);
    this.calls.push(noted);
    return !!(await write);
  }
}

async function ifWrite(pending: Invocation | Promise<Invocation>): Promise<Invocation | undefined> {
  const invocation = await pending;
  const { effect } = await descriptionOf(invocation.operation);
  return effect === 'write' ? invocation : undefined;
}
