import { Queue, Worker } from 'bullmq';
import type { LiveConfig } from '../live-config.js';
import type { Logger } from '../logging/logger.js';
import { ignoreConnectionError, type RedisLink } from '../queue/redis-link.js';
import type { Wakeups } from '../queue/wakeups.js';
import { type JobName, JOBS } from './registry.js';
import { repeat } from './repeat.js';
import { type JobHandler, Rounds } from './rounds.js';

const QUEUE = 'jobs';
/** A round is overdue when this many of its intervals have passed since the last. */
const OVERDUE_AFTER = 1.5;

/**
 * Runs the jobs of the registry. A BullMQ scheduler gives each tick to one replica, which does a
 * round and tells the others. Nothing rests on that: a replica that hears of no round in time does
 * one itself, and sets up the scheduler again. That one rule covers the first start, a Redis that
 * is down or emptied, and a replica that died or cannot do the work.
 */
export class Jobs {
  private readonly rounds = new Map<string, Rounds>();
  private readonly stops: (() => Promise<void> | void)[] = [];
  private queue?: Queue;

  constructor(
    private readonly redis: RedisLink,
    private readonly wakeups: Wakeups,
    private readonly config: LiveConfig,
    private readonly log: Logger,
  ) {}

  handle(name: JobName, handler: JobHandler): void {
    if (this.rounds.has(name)) throw new Error(`The job ${name} has two handlers. Remove one.`);
    this.rounds.set(name, new Rounds(JOBS[name].title, this.log, handler));
  }

  /** Not a job: work on this process's own state, which only has to stop when the jobs do. */
  repeatHere(title: string, ms: number, work: () => Promise<void>): void {
    this.stops.push(repeat(title, ms, this.log, work));
  }

  start(): void {
    const names = Object.keys(JOBS) as JobName[];
    const unhandled = names.find((name) => !this.rounds.has(name));
    if (unhandled) {
      throw new Error(`The job ${unhandled} has no handler. Call jobs.handle in its module.`);
    }
    for (const name of names) this.standBy(name);
    // A tick ends as its round begins, so a slow job holds up no other and leaves nothing to stall.
    const take = ({ name }: { name: string }): Promise<void> =>
      Promise.resolve(void this.tick(name));
    const worker = new Worker(QUEUE, take, this.redis.forWorker()).on(
      'error',
      ignoreConnectionError,
    );
    this.stops.push(() => worker.close(true));
  }

  async close(): Promise<void> {
    await Promise.all([
      ...this.stops.splice(0).map(async (stop) => stop()),
      ...this.rounds.values().map((rounds) => rounds.close()),
    ]);
  }

  private get tenants(): string[] {
    return [...this.config.current.tenants.keys()];
  }

  private async tick(name: string): Promise<void> {
    const served = await this.rounds.get(name)?.run(this.tenants);
    if (served) this.wakeups.wake(topicOf(name), served);
  }

  private standBy(name: JobName): void {
    const { everyMs } = JOBS[name];
    let heardAt = -Infinity;
    const stopListening = this.wakeups.on(topicOf(name), (served) => {
      if (new Set(served).isSupersetOf(new Set(this.tenants))) heardAt = performance.now();
    });
    const timer = setInterval(() => {
      if (performance.now() - heardAt < everyMs * OVERDUE_AFTER) return;
      void this.rounds.get(name)?.run(this.tenants);
      this.redis.send(() => this.schedule(name)).catch(ignoreConnectionError);
    }, everyMs);
    this.stops.push(stopListening, () => clearInterval(timer));
  }

  private schedule(name: JobName): Promise<unknown> {
    this.queue ??= new Queue(QUEUE, this.redis.forQueue()).on('error', ignoreConnectionError);
    return this.queue.upsertJobScheduler(name, { every: JOBS[name].everyMs });
  }
}

function topicOf(name: string): string {
  return `job-${name}`;
}
