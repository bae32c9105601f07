import type { CellScope } from '../cell-scope.js';
import type { Write } from './write.js';

interface Line {
  last: Promise<unknown>;
  holder?: string;
}

const linesOf = new WeakMap<CellScope, Map<string, Line>>();

/**
 * Lets one of a cell's writes at a time look at a record or change it, so that none takes another's
 * change for an outsider's. A write that already has the turn keeps it.
 */
export function inTurn<T>({ call, recordKey }: Write, work: () => Promise<T>): Promise<T> {
  if (!recordKey) return work();
  const lines = linesOf.get(call.cell) ?? new Map<string, Line>();
  const line = lines.get(recordKey) ?? { last: Promise.resolve() };
  linesOf.set(call.cell, lines.set(recordKey, line));
  if (line.holder === call.id) return work();

  const done = line.last.then(() => {
    line.holder = call.id;
    return work().finally(() => (line.holder = undefined));
  });
  line.last = done.catch(() => undefined);
  return done;
}

/** Works through items in order, some at once. After a failure none is begun, and all begun end first. */
export async function inLanes<T, R>(
  items: T[],
  lanes: number,
  work: (item: T, place: number) => Promise<R>,
): Promise<R[]> {
  const queue = items.entries();
  const results: R[] = [];
  const errors: unknown[] = [];
  const lane = async (): Promise<void> => {
    for (const [place, item] of queue) {
      if (errors.length > 0) return;
      try {
        results[place] = await work(item, place);
      } catch (error) {
        errors.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(lanes, items.length) }, lane));
  if (errors.length > 0) throw errors[0];
  return results;
}
