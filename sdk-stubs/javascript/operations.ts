import { catalogName, hasCamelCaseKeys, withDeclaredKeys } from './catalog.js';
import { ChangeSet, type Invocation, requestBatch } from './changes.js';
import { fromCaller, invalid } from './errors.js';
import { BxFile, type WireFile } from './file.js';
import { host } from './host.js';
import { request } from './transport.js';
import { encode, Encoded, isRecord } from './wire.js';

const MAP_CONCURRENCY = 64;

/** How a value says what it should print as. Node uses the same symbol. */
export const INSPECT = Symbol.for('nodejs.util.inspect.custom');

export type Arguments = Record<string, unknown>;

export interface Operation {
  /** Resolves to the result; for a list, the rows of every page. */
  (args?: Arguments): Promise<unknown>;
  /** One call for each set of arguments, concurrently; results keep their order. */
  map(all: Iterable<Arguments>): Promise<unknown[]>;
  /** Only the first rows of a list. */
  first(count: number, args?: Arguments): Promise<unknown>;
  /** The same write once more, on purpose. Without it, a repeat is refused as a `duplicate`. */
  readonly again: Operation;
}

export function operation(name: string, marks: Arguments = {}): Operation {
  const invocationOf = (args: unknown): Promise<Invocation> =>
    resolve(name, { ...checked(name, args), ...marks });
  const call = (args?: Arguments): Promise<unknown> =>
    fromCaller(async () => perform(invocationOf(args)));
  const members = {
    map: (all: Iterable<Arguments>) => fromCaller(() => performAll(all, invocationOf)),
    first: (count: number, args?: Arguments) =>
      fromCaller(async () => perform(invocationOf({ ...checked(name, args), $first: count }))),
    [INSPECT]: () => `[operation ${name}: call it, or see bx.describe('${name}')]`,
  };
  return Object.defineProperty(Object.assign(call, members), 'again', {
    get: () => operation(name, { $again: true }),
  }) as typeof call & typeof members & Pick<Operation, 'again'>;
}

/** An object with a member of any name, since only the proxy knows which exist. */
export function namespace<T extends object>(own: T, memberOf: (name: string) => unknown): T {
  return new Proxy(own, {
    get(target, key): unknown {
      // `await` and JSON.stringify look for these two on every object.
      const isMember = typeof key === 'string' && key !== 'then' && key !== 'toJSON';
      return isMember && !(key in target) ? memberOf(key) : Reflect.get(target, key);
    },
  });
}

export function connector(name: string): object {
  // Calling it, as in `bx.getOrders()`, finds the one connector that has such an operation.
  const own = Object.assign((args?: Arguments) => operation(name)(args), {
    [INSPECT]: () => `[connector bx.${name}: list its operations with bx.search('${name}')]`,
  });
  // A function's own `name`, `call` or `apply` would hide operations that are so called.
  for (const key of ['name', 'length']) Reflect.deleteProperty(own, key);
  Object.setPrototypeOf(own, Object.prototype);
  return namespace(own, (member) => operation(`${name}.${member}`));
}

/** After a failure no further call is started. */
export async function mapConcurrently<T>(
  all: Iterable<T>,
  call: (item: T) => Promise<unknown>,
): Promise<unknown[]> {
  const queue = listed(all).entries();
  const results: unknown[] = [];
  let failed = false;

  async function work(): Promise<void> {
    for (const [index, item] of queue) {
      if (failed) return;
      results[index] = await call(item).catch((error: unknown) => {
        failed = true;
        throw error;
      });
    }
  }
  await Promise.all(Array.from({ length: MAP_CONCURRENCY }, work));
  return results;
}

function listed<T>(all: Iterable<T>): T[] {
  if (typeof all === 'object' && all?.[Symbol.iterator]) return [...all];
  throw invalid('map takes a list of argument objects, as in .map([{ id: 1 }, { id: 2 }])');
}

/** Writes go as one batch. The proxy knows which operations those are, and answers null for others. */
async function performAll(
  all: Iterable<Arguments>,
  invocationOf: (args: unknown) => Promise<Invocation>,
): Promise<unknown[]> {
  const items = listed(all);
  // A tape names replies by number, and one from before batches has no place for this request.
  if (ChangeSet.current || items.length === 0 || host.tapeFormat() < 2) {
    return mapConcurrently(items, async (args) => perform(invocationOf(args)));
  }
  const invocations = await Promise.all(items.map(async (args) => invocationOf(args)));
  const results = await requestBatch('bx.map', invocations);
  return results?.map(withFiles) ?? mapConcurrently(invocations, perform);
}

async function perform(invocation: Invocation | Promise<Invocation>): Promise<unknown> {
  if (ChangeSet.current && (await ChangeSet.current.collects(invocation))) return undefined;

  const { operation, arguments: params } = await invocation;
  return withFiles(await request(`bx.${operation}`, params));
}

function withFiles(result: unknown): unknown {
  if (isRecord(result) && Array.isArray(result.$noRows)) return [];
  return isRecord(result) && isRecord(result.$file)
    ? BxFile.fromWire(result.$file as unknown as WireFile)
    : result;
}

async function resolve(name: string, args: Arguments): Promise<Invocation> {
  // Encoded now, because the code may go on to change the objects it passed.
  const given = Object.entries(args).filter(([, value]) => value !== undefined);
  const fixed = Object.fromEntries(given.map(([key, value]) => [key, new Encoded(encode(value))]));

  const operation = await catalogName(name);
  const params = hasCamelCaseKeys(fixed) ? await withDeclaredKeys(operation, fixed) : fixed;
  return { operation, arguments: params };
}

function checked(name: string, args: unknown): Arguments {
  if (args === undefined || args === null) return {};
  if (isRecord(args)) return args;
  if (/^read_?table$/i.test(name)) {
    throw invalid(
      'Read files in Python with bx.read_table, and get the rows through bx.python or bx.shared',
    );
  }
  throw invalid(`Pass the arguments of ${name} by name, in one object: { id: 7 }`);
}
