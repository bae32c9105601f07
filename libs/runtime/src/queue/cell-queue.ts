import { Queue, Worker } from 'bullmq';
import { ignoreConnectionError, type RedisLink } from './redis-link.js';
import type { Wakeups } from './wakeups.js';

const SHARED_QUEUE = 'cells';
const JOBS_AT_ONCE = 4;

/** "This session has a cell waiting." Jobs are kept in clear text, so they hold only ids. */
export interface SessionJob {
  tenant: string;
  sessionId: string;
}

export interface Consumer {
  close(): Promise<void>;
}

/**
 * A session that has no worker goes on a queue, from which exactly one takes it. A session's own
 * worker only needs waking, which takes one Redis command where a job takes five.
 */
export class CellQueue {
  private shared: Queue<SessionJob> | undefined;

  constructor(
    private readonly redis: RedisLink,
    private readonly wakeups: Wakeups,
  ) {}

  /** `once` names a job that must not pile up while no worker takes it. */
  async send(job: SessionJob, ownerId: string | null, once?: string): Promise<void> {
    if (ownerId) return this.wakeups.wake(topicOf(ownerId), [job.tenant, job.sessionId]);
    await this.redis.send(() =>
      (this.shared ??= this.openQueue()).add('cell', job, { jobId: once }),
    );
  }

  /**
   * Takes jobs as they come, busy or not: in Redis they are first in, first out, and only the worker
   * can take turns between tenants. If `accept` returns true, other workers are offered the job too.
   */
  consume(workerId: string, accept: (job: SessionJob) => boolean): Consumer {
    const handle = async (job: SessionJob): Promise<void> => {
      if (accept(job)) await this.send(job, null).catch(ignoreConnectionError);
    };
    const stopListening = this.wakeups.on(
      topicOf(workerId),
      ([tenant = '', sessionId = '']) => void handle({ tenant, sessionId }),
    );
    const worker = new Worker<SessionJob>(SHARED_QUEUE, (job) => handle(job.data), {
      ...this.redis.forWorker(),
      concurrency: JOBS_AT_ONCE,
    }).on('error', ignoreConnectionError);
    return {
      close: () => {
        stopListening();
        return worker.close(true);
      },
    };
  }

  private openQueue(): Queue<SessionJob> {
    const queue = new Queue<SessionJob>(SHARED_QUEUE, this.redis.forQueue());
    return queue.on('error', ignoreConnectionError);
  }
}

function topicOf(workerId: string): string {
  return `worker-${workerId}`;
}
