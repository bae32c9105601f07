import { Queue, Worker } from 'bullmq';
import type { RedisLink } from './redis-link.js';

const SHARED_QUEUE = 'cells';
const MAX_OPEN_QUEUES = 256;
const JOBS_AT_ONCE = 4;

/** "This session has a cell waiting." Jobs are kept in clear text, so they hold only ids. */
export interface SessionJob {
  tenant: string;
  sessionId: string;
}

export interface Consumer {
  close(): Promise<void>;
}

/** One shared queue for sessions that have no worker, and one queue for each worker's own. */
export class CellQueue {
  private readonly queues = new Map<string, Queue<SessionJob>>();

  constructor(private readonly redis: RedisLink) {}

  /** `once` names a job that must not pile up while no worker takes it. */
  async send(job: SessionJob, ownerId: string | null, once?: string): Promise<void> {
    const options = { jobId: once, removeOnComplete: true, removeOnFail: true };
    await this.redis.send(() => this.queue(queueName(ownerId)).add('cell', job, options));
  }

  /**
   * Takes jobs as they come, busy or not: in Redis they are first in, first out, and only the worker
   * can take turns between tenants. If `accept` returns true, other workers are offered the job too.
   */
  consume(workerId: string, accept: (job: SessionJob) => boolean): Consumer {
    const handle = async (job: SessionJob): Promise<void> => {
      if (accept(job)) await this.send(job, null).catch(ignoreConnectionError);
    };
    const connection = this.redis.client({ maxRetriesPerRequest: null });
    const workers = [SHARED_QUEUE, queueName(workerId)].map((name) =>
      new Worker<SessionJob>(name, (job) => handle(job.data), {
        connection,
        prefix: this.redis.prefix,
        concurrency: JOBS_AT_ONCE,
        runRetryDelay: 500,
      }).on('error', ignoreConnectionError),
    );
    return {
      close: async () => {
        await Promise.all(workers.map((worker) => worker.close(true)));
        const own = this.queue(queueName(workerId));
        await this.redis.send(() => own.obliterate({ force: true })).catch(ignoreConnectionError);
      },
    };
  }

  private queue(name: string): Queue<SessionJob> {
    let queue = this.queues.get(name);
    if (!queue) {
      // Workers come and go, and a queue is cheap to open again.
      if (this.queues.size >= MAX_OPEN_QUEUES) this.closeQueues();
      queue = new Queue<SessionJob>(name, {
        connection: this.redis.commands,
        prefix: this.redis.prefix,
        streams: { events: { maxLen: 100 } },
      });
      queue.on('error', ignoreConnectionError);
      this.queues.set(name, queue);
    }
    return queue;
  }

  private closeQueues(): void {
    for (const queue of this.queues.values()) queue.close().catch(ignoreConnectionError);
    this.queues.clear();
  }
}

function queueName(ownerId: string | null): string {
  return ownerId ? `worker-${ownerId}` : SHARED_QUEUE;
}

/** BullMQ reconnects by itself, and the requests that need Redis report the outage. */
function ignoreConnectionError(): void {}
