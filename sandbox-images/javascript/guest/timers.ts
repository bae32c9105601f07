// The callbacks of timers. The kernel decides when each is due, so that a replay can too.

import type { Host } from './bridge.js';

type Callback = (...args: unknown[]) => unknown;

const timers = new Map<number, { run: () => unknown; repeats: boolean }>();

export function createTimers(host: Host): object {
  const starter =
    (repeats: boolean) =>
    (callback: Callback, delayMs?: number, ...args: unknown[]): number => {
      if (typeof callback !== 'function') throw new TypeError('A timer needs a function');
      const id = host.startTimer(Number(delayMs), repeats);
      timers.set(id, { run: () => callback(...args), repeats });
      return id;
    };
  const stop = (id: unknown): void => {
    if (timers.delete(Number(id))) host.stopTimer(Number(id));
  };

  const setTimeout = starter(false);
  return {
    setTimeout,
    setInterval: starter(true),
    setImmediate: (callback: Callback, ...args: unknown[]) => setTimeout(callback, 0, ...args),
    ...{ clearTimeout: stop, clearInterval: stop, clearImmediate: stop },
    queueMicrotask: (callback: Callback) => void Promise.resolve().then(() => callback()),
  };
}

/** What the callback throws is reported like an unhandled rejection. */
export function fireTimer(id: number): void {
  const timer = timers.get(id);
  if (!timer?.repeats) timers.delete(id);
  void Promise.resolve().then(timer?.run);
}
