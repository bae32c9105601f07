import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { RedisLink } from './redis-link.js';

/** Wake-ups can be lost, so a waiter looks at Postgres at least this often. */
const POLL_MS = 1000;
/** Thousands may wait for days, so those who have heard nothing for a while look less often. */
const LONG_WAIT = { afterMs: 60_000, pollMs: 10_000 };

export interface Watch {
  /** Resolves when something may have changed since the watch began or this last resolved. */
  changed(atLatestMs?: number): Promise<void>;
  close: () => void;
}

/** Tells every process to look at a cell, run or session again. Only ids travel. */
export class Wakeups {
  private readonly local = new EventEmitter().setMaxListeners(0);
  private readonly sender = randomUUID();
  private readonly channel: string;

  constructor(private readonly redis: RedisLink) {
    this.channel = `${redis.prefix}:wake`;
    const subscriber = redis.client({ maxRetriesPerRequest: null });
    subscriber.subscribe(this.channel).catch(() => undefined);
    subscriber.on('message', (_channel: string, message: string) => {
      const [sender, id = '', ...about] = message.split(' ');
      if (sender !== this.sender) this.local.emit(`wake ${id}`, about);
    });
  }

  /** `about` holds further ids, for the listener. */
  wake(id: string, about: string[] = []): void {
    this.local.emit(`wake ${id}`, about);
    const message = [this.sender, id, ...about].join(' ');
    // This process's own listeners get their queries off first.
    setImmediate(
      () => void this.redis.commands.publish(this.channel, message).catch(() => undefined),
    );
  }

  /** Returns a function that stops listening. */
  on(id: string, listener: (about: string[]) => void): () => void {
    this.local.on(`wake ${id}`, listener);
    return () => void this.local.off(`wake ${id}`, listener);
  }

  /** Reads something again on each wake-up, until it is as wanted or the signal aborts. */
  async until<T>(
    id: string,
    signal: AbortSignal,
    read: () => Promise<T>,
    isDone: (value: T) => boolean,
    { firstReadWithinMs = 0, mayBeLong = false } = {},
  ): Promise<T> {
    const watch = this.watch(id, { mayBeLong });
    signal.addEventListener('abort', watch.close);
    try {
      if (firstReadWithinMs > 0) await watch.changed(firstReadWithinMs);
      for (;;) {
        const value = await read();
        if (isDone(value) || signal.aborted) return value;
        await watch.changed();
        if (signal.aborted) return value;
      }
    } finally {
      signal.removeEventListener('abort', watch.close);
      watch.close();
    }
  }

  watch(id: string, { mayBeLong = false } = {}): Watch {
    let woken = Promise.withResolvers<void>();
    let heardAt = performance.now();
    const stopListening = this.on(id, () => {
      heardAt = performance.now();
      woken.resolve();
    });
    // All waiters look on the same beat, so that their reads can share a query.
    const untilBeat = (): number => {
      const isLong = mayBeLong && performance.now() - heardAt > LONG_WAIT.afterMs;
      const beatMs = isLong ? LONG_WAIT.pollMs : POLL_MS;
      return beatMs - (Date.now() % beatMs);
    };
    return {
      async changed(atLatestMs = untilBeat()) {
        const poll = setTimeout(woken.resolve, atLatestMs);
        await woken.promise;
        clearTimeout(poll);
        woken = Promise.withResolvers();
      },
      close() {
        stopListening();
        woken.resolve();
      },
    };
  }
}
