import { BxError, messageOf, withDeadline } from '@bx/contract';
import { Redis, type RedisOptions } from 'ioredis';

const DEADLINE_MS = 3000;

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
    const retryStrategy = (attempt: number): number => Math.min(attempt * 100, 1000);
    const client = new Redis(this.url, { connectTimeout: DEADLINE_MS, retryStrategy, ...options });
    client.on('error', (error) => (this.lastError = messageOf(error)));
    this.clients.push(client);
    return client;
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
