import { readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';

export interface Processors {
  /** Those that this process may use. */
  count: number;
  /** Whether work that began now would have to wait for one. */
  areBusy(): boolean;
}

export function hostProcessors(): Processors {
  const ofHost = cpus().length;
  return { count: availableParallelism(), areBusy: () => runnableThreads() >= ofHost };
}

/** Of the whole host at this instant, this thread included. */
function runnableThreads(): number {
  try {
    return Number(/(\d+)\//.exec(readFileSync('/proc/loadavg', 'latin1'))?.[1]);
  } catch {
    return 0;
  }
}
