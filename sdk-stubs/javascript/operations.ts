import { catalogName, hasCamelCaseKeys, withDeclaredKeys } from './catalog.js';
import { ChangeSet, type Invocation } from './changes.js';
import { fromCaller, invalid } from './errors.js';
import { BxFile, type WireFile } from './file.js';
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
}

export function operation(name: string): Operation {
  const call = (args?: Arguments): Promise<unknown> => fromCaller(() => perform(name, args));
  return Object.assign(call, {
    map: (all: Iterable<Arguments>) => fromCaller(() => mapConcurrently(all, call)),
    first: (count: number, args?: Arguments) =>
      fromCaller(async () => perform(name, { ...checked(name, args), $first: count })),
    [INSPECT]: () => `[operation ${name}: call it, or see bx.describe('${name}')]`,
  });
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
  if (typeof all !== 'object' || !all?.[Symbol.iterator]) {
    throw invalid('map takes a list of argument objects, as in .map([{ id: 1 }, { id: 2 }])');
  }
  const queue = [...all].entries();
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

async function perform(name: string, args: unknown): Promise<unknown> {
  const invocation = resolve(name, checked(name, args));
  if (ChangeSet.current && (await ChangeSet.current.collects(invocation))) return undefined;

  const { operation, arguments: params } = await invocation;
  const result = await request(`bx.${operation}`, params);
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
  throw invalid(`Pass the arguments of ${name} by name, in one object: { id: 7 }`);
}
