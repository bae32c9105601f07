import { setTimeout as sleep } from 'node:timers/promises';
import { type CellScope, cellEnded } from '../cell-scope.js';

const QUIET_MS = 50;
/** How long after the last write calls that may lead to more are waited for. */
const PATIENCE_MS = 2000;

interface Writing {
  underWay: Set<Promise<void>>;
  yielding: number;
}

const writingIn = new WeakMap<CellScope, Writing>();

/**
 * Runs one of a cell's batches, which may let the others finish first. An error ends a
 * `Promise.all` and with it the cell, so a denial that came early would cut off approved writes.
 */
export async function amongOthers<T>(
  cell: CellScope,
  work: (letOthersFinish: () => Promise<void>) => Promise<T>,
): Promise<T> {
  const writing = writingIn.get(cell) ?? { underWay: new Set(), yielding: 0 };
  writingIn.set(cell, writing);
  const { promise, resolve } = Promise.withResolvers<void>();
  writing.underWay.add(promise);
  const leave = (): void => {
    writing.underWay.delete(promise);
    resolve();
  };
  return work(async () => {
    leave();
    writing.yielding++;
    await lull(cell, writing).finally(() => writing.yielding--);
  }).finally(leave);
}

async function lull(cell: CellScope, writing: Writing): Promise<void> {
  let wroteAt = performance.now();
  for (let isQuiet = false; !isQuiet;) {
    const seen = cell.activity;
    await sleep(QUIET_MS);
    if (writing.underWay.size > 0) {
      await Promise.all(writing.underWay);
      wroteAt = performance.now();
    } else {
      isQuiet =
        (cell.activity === seen && cell.openCalls === writing.yielding) ||
        performance.now() - wroteAt > PATIENCE_MS;
    }
    if (cell.ended.aborted) throw cellEnded();
  }
}
