import { descriptionOf } from './catalog.js';
import { invalid } from './errors.js';
import { host } from './host.js';
import { request } from './transport.js';
import { encode, Encoded } from './wire.js';

/** A request may have 1 MB, a character up to three bytes, and the cell's clock travels too. */
const PART_CHARS = 200_000;

export interface Invocation {
  operation: string;
  arguments: object;
}

/** What does not fit in one request is sent ahead in parts, which the request then names. */
export async function requestBatch(
  method: string,
  writes: (Invocation | Encoded)[],
  params: object = {},
): Promise<unknown[] | null> {
  const parts: number[] = [];
  let held: Encoded[] = [];
  let chars = 0;
  for (const write of writes) {
    const text = encode(write);
    if (held.length > 0 && chars + text.length > PART_CHARS && host.tapeFormat() > 1) {
      parts.push(await request('batch.part', { writes: held }));
      [held, chars] = [[], 0];
    }
    held.push(new Encoded(text));
    chars += text.length + 1;
  }
  return request(method, { ...params, writes: held, parts });
}

/** Many writes, shown to an approver once and sent together. */
export class ChangeSet {
  static current: ChangeSet | undefined;

  /** In the order of the calls, which is not the order in which their effects become known. */
  private readonly calls: Promise<Invocation | Encoded[] | undefined>[] = [];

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
    const writes = await set.writes();
    return (writes.length > 0 && (await requestBatch('bx.changes', writes, { reason }))) || [];
  }

  /** For a function that Python calls inside a change set of its own, where the writes belong. */
  static async collectForCaller<T>(collect: () => Promise<T>): Promise<T & { writes: string[] }> {
    const outer = ChangeSet.current;
    const set = (ChangeSet.current = new ChangeSet());
    const result = await collect();
    if (ChangeSet.current === set) ChangeSet.current = outer;
    return { ...result, writes: (await set.writes()).map((write) => encode(write)) };
  }

  /** Takes the writes of a Python function, as JSON. */
  add(writes: Promise<string[]>): void {
    this.calls.push(writes.then((texts) => texts.map((text) => new Encoded(text))));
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

  private async writes(): Promise<(Invocation | Encoded)[]> {
    return (await Promise.all(this.calls)).flat().filter((call) => !!call);
  }
}

async function ifWrite(pending: Invocation | Promise<Invocation>): Promise<Invocation | undefined> {
  const invocation = await pending;
  const { effect } = await descriptionOf(invocation.operation);
  return effect === 'write' ? invocation : undefined;
}
