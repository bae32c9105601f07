import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from '../logging/logger.js';
import { Task } from './task.js';

/** How long a round waits for one tenant before it leaves that one running and takes the next. */
const PATIENCE_MS = 500;

export type JobHandler = (tenant: string) => Promise<void>;

/** Runs one job for each tenant in turn. One that fails or hangs holds up no other. */
export class Rounds {
  private readonly tasks = new Map<string, Task>();
  private current?: Promise<string[]>;
  private isClosed = false;

  constructor(
    private readonly title: string,
    private readonly log: Logger,
    private readonly handler: JobHandler,
  ) {}

  /** Joins the round that is under way, if one is. Resolves to the tenants whose work got done. */
  run(tenants: string[]): Promise<string[]> {
    return (this.current ??= this.visit(tenants).finally(() => (this.current = undefined)));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    for (const task of this.tasks.values()) await task.running;
  }

  private async visit(tenants: string[]): Promise<string[]> {
    for (const tenant of tenants) {
      const task =
        this.tasks.get(tenant) ??
        new Task(this.title, this.log.child({ tenant }), () => this.handler(tenant));
      this.tasks.set(tenant, task);
      if (this.isClosed || task.running) continue;
      await Promise.race([task.start(), sleep(PATIENCE_MS, undefined, { ref: false })]);
    }
    return tenants.filter((tenant) => this.tasks.get(tenant)?.isDone);
  }
}
