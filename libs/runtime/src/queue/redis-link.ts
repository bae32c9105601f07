import { backoffMs, BxError, messageOf, withDeadline } from '@bx/contract';
import type { QueueOptions, WorkerOptions } from 'bullmq';
import { Redis, type RedisOptions } from 'ioredis';
import { sentinelOptions } from './sentinel-url.js';

const DEADLINE_MS = 3000;
const BACKOFF = { firstMs: 100, maxMs: 1000 };
const BEAT_MS = 1000;
const MAX_SILENT_BEATS = 5;

/** Connections to Redis that find its primary again by themselves, and commands that fail rather than wait. */
export class RedisLink {
  readonly commands: Redis;
  private readonly clients: Redis[] = [];
  private lastError = 'not connected';
  private beat?: NodeJS.Timeout;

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
      await link.ping();
      link.watchPrimary();
      return link;
    } catch (error) {
      await link.close();
      throw error instanceof BxError ? error : link.outage();
    }
  }

  client(options: RedisOptions): Redis {
    const retryStrategy = (attempt: number): number => backoffMs(BACKOFF, attempt - 1);
    const all: RedisOptions = {
      connectTimeout: DEADLINE_MS,
      retryStrategy,
      sentinelRetryStrategy: retryStrategy,
      sentinelReconnectStrategy: retryStrategy,
      // BullMQ's own copies of a connection have this too.
      reconnectOnError: ({ message }) => {
        // In a script's error, older servers put the code in the middle.
        const isOnReplica = message.includes('READONLY');
        if (isOnReplica) this.reconnect('the server is a read-only replica');
        return isOnReplica;
      },
      ...options,
    };
    const sentinel = sentinelOptions(this.url);
    const client = sentinel ? new Redis({ ...sentinel, ...all }) : new Redis(this.url, all);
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

  /** Fails unless Redis would take a write. */
  async ping(): Promise<void> {
    await this.send(() => this.writeNothing());
  }

  close(): Promise<void> {
    clearInterval(this.beat);
    for (const client of this.clients) client.disconnect();
    return Promise.resolve();
  }

  private writeNothing(): Promise<unknown> {
    return this.commands.set(`${this.prefix}:absent`, '', 'XX');
  }

  /**
   * A replica takes PUBLISH but keeps it to itself, and a server that has gone may leave its
   * connections open, so only asking shows either. Beats are counted rather than time, which also
   * passes while this process is held up.
   */
  private watchPrimary(): void {
    let silentBeats = 0;
    const hear = (): number => (silentBeats = 0);
    this.commands.on('ready', hear);
    this.beat = setInterval(() => {
      if (++silentBeats > MAX_SILENT_BEATS) {
        silentBeats = 0;
        this.reconnect('it does not answer');
      } else if (this.commands.status === 'ready') {
        this.writeNothing().then(hear, ({ name }: Error) => name === 'ReplyError' && hear());
      }
    }, BEAT_MS).unref();
  }

  /** All together, because a subscriber is never told that its server is the wrong one. */
  private reconnect(reason: string): void {
    for (const client of this.clients) {
      if (client.status !== 'ready' && client.status !== 'connect') continue;
      this.lastError = reason;
      client.disconnect(true);
    }
  }

  private outage(reason = this.lastError): BxError {
    return new BxError('queue_unavailable', `Redis is unavailable: ${reason}`);
  }
}

/** BullMQ reconnects by itself, and the requests that need Redis report the outage. */
export function ignoreConnectionError(): void {}
