import { setTimeout as sleep } from 'node:timers/promises';
import type { LiveConfig } from '../live-config.js';
import { loggable, type Logger } from '../logging/logger.js';
import { failuresIn } from './attempt-each.js';

/** How long a sweep waits for one tenant before it leaves that one running and takes the next. */
const PATIENCE_MS = 500;

/** Stops a background task, and waits for it. */
type Stop = () => Promise<void>;

/** Runs a background task every `ms`. */
export function repeat(name: string, ms: number, log: Logger, work: () => Promise<void>): Stop {
  const task = new Task(name, log, work);
  const timer = setInterval(() => void task.start(), ms);
  return async () => {
    clearInterval(timer);
    await task.running;
  };
}

/** Runs a task for each tenant every `ms`. One that fails or hangs holds up no other. */
export function repeatForTenants(
  name: string,
  ms: number,
  config: LiveConfig,
  log: Logger,
  work: (tenant: string) => Promise<void>,
): Stop {
  const tasks = new Map<string, Task>();
  let isStopped = false;

  const stopRounds = repeat(name, ms, log, async () => {
    for (const tenant of config.current.tenants.keys()) {
      const task = tasks.get(tenant) ?? new Task(name, log.child({ tenant }), () => work(tenant));
      tasks.set(tenant, task);
      if (isStopped || task.running) continue;
      await Promise.race([task.start(), sleep(PATIENCE_MS, undefined, { ref: false })]);
    }
  });

  return async () => {
    isStopped = true;
    await stopRounds();
    for (const task of tasks.values()) await task.running;
  };
}

/** Work that never overlaps itself. A failure is logged when it first appears, not on every try. */
class Task {
  running: Promise<void> | undefined;
  private failing = new Set<string>();

  constructor(
    private readonly name: string,
    private readonly log: Logger,
    private readonly work: () => Promise<void>,
  ) {}

  start(): Promise<void> {
    return (this.running ??= this.run().finally(() => (this.running = undefined)));
  }

  private async run(): Promise<void> {
    const failing = new Set<string>();
    try {
      await this.work();
    } catch (thrown) {
      for (const { label, error } of failuresIn(thrown)) {
        const facts = { ...label, ...loggable(error) };
        const key = JSON.stringify([label, facts.code]);
        failing.add(key);
        if (this.failing.has(key)) continue;
        this.log.warn(facts, `${this.name} failed, and will be tried again`);
      }
    }
    this.failing = failing;
  }
}
