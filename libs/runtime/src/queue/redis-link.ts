import { backoffMs, BxError, messageOf, withDeadline } from '@bx/contract';
import type { QueueOptions, WorkerOptions } from 'bullmq';
import { Redis, type RedisOptions } from 'ioredis';

const DEADLINE_MS = 3000;
const BACKOFF = { firstMs: 100, maxMs: 1000 };

/** Connections to Redis that reconnect by themselves, and commands that fail rather than wait. */
export class RedisLink {
  readonly commands: Redis;
  private readonly clients: Redis[] = [];
  private lastError = 'not connected';

  private constructor(
    private readonly url: string,
    /** Starts every key and channel of this installation. */
    readonly prefix: string,
  ) {
    this.commands = this.client({ enableOfflineQueue: false, lazyConnect: true });
  }

  static async open(url: string, installationId: string): Promise<RedisLink> {
    const link = new RedisLink(url, `bx-${installationId}`);
    try {
      await withDeadline(link.commands.connect(), DEADLINE_MS, () => new Error('no answer'));
      return link;
    } catch {
      await link.close();
      throw link.outage();
    }
  }

  client(options: RedisOptions): Redis {
    const retryStrategy = (attempt: number): number => backoffMs(BACKOFF, attempt - 1);
    const client = new Redis(this.url, { connectTimeout: DEADLINE_MS, retryStrategy, ...options });
    client.on('error', (error) => (this.lastError = messageOf(error)));
    this.clients.push(client);
    return client;
  }

  /** Postgres has the history, so a queue keeps next to none. */
  forQueue(): QueueOptions {
    return {
      connection: this.commands,
      prefix: this.prefix,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    };
  }

  forWorker(): WorkerOptions {
    const connection = this.client({ maxRetriesPerRequest: null });
    return { connection, prefix: this.prefix, runRetryDelay: 500 };
  }

  assertUp(): void {
    if (this.commands.status !== 'ready') throw this.outage();
  }

  async send<T>(command: () => Promise<T>): Promise<T> {
    this.assertUp();
    try {
      return await withDeadline(command(), DEADLINE_MS, () => new Error('it does not answer'));
    } catch (cause) {
      throw this.outage(messageOf(cause));
    }
  }

  async ping(): Promise<void> {
    await this.send(() => this.commands.ping());
  }

  close(): Promise<void> {
    for (const client of this.clients) client.disconnect();
    return Promise.resolve();
  }

  private outage(reason = this.lastError): BxError {
    return new BxError('queue_unavailable', `Redis is unavailable: ${reason}`);
  }
}

/** BullMQ reconnects by itself, and the requests that need Redis report the outage. */
export function ignoreConnectionError(): void {}
