import { type Json, parseJson } from '@bx/contract';
import type { Invocation, Operation, Page, Reply } from '@bx/plugin';
import type { Guard } from '../protection/guard.js';
import type { PluginFailures } from './plugin-failures.js';
import { textOf } from './plugin-values.js';

type Send = (invocation: Invocation) => Promise<Reply>;

/** One call into a plugin, held to the connector's limits whether or not the plugin heeds its signal. */
export class GuardedCall {
  /** A list keeps one signal through all its pages, while each page has its own time. */
  private readonly stop = new AbortController();

  constructor(
    private readonly guard: Guard,
    private readonly failures: PluginFailures,
    private readonly invocation: Invocation,
  ) {}

  /** A list's first page is part of the attempt, so that it can be tried again. */
  send(effect: Operation['effect'], send: Send): Promise<Reply> {
    const { callId, tenant, subject, first, ifMatch } = this.invocation;
    const context = { callId, tenant, subject, first, ifMatch, signal: this.stop.signal };
    return this.guard.run(effect, this.invocation, async (start): Promise<Reply> => {
      const signal = start();
      const reply = await this.step(signal, () => send(context));
      if (reply.kind !== 'list')
        return { ...reply, value: await this.copy(signal, reply.value) } as Reply;

      const iterator = reply.pages[Symbol.asyncIterator]();
      const page = await this.nextPage(signal, iterator);
      if (effect === 'read') return { kind: 'list', pages: this.pagesFrom(page, iterator) };

      // Config has made it a write, whose outcome is known only at its end.
      let rows: Json[] = [];
      for (let next = page; next; next = await this.nextPage(signal, iterator)) {
        rows = rows.concat(next.rows);
      }
      return { kind: 'value', value: rows };
    });
  }

  private async *pagesFrom(
    first: Page | undefined,
    iterator: AsyncIterator<Page>,
  ): AsyncGenerator<Page> {
    try {
      for (let page = first; page;) {
        yield page;
        if (page.provesWhole) return;
        // As a write it is never retried: a generator that has thrown would seem to have ended.
        page = await this.guard.run('write', this.invocation, (start) =>
          this.nextPage(start(), iterator),
        );
      }
    } finally {
      abandon(iterator);
    }
  }

  private async nextPage(
    signal: AbortSignal,
    iterator: AsyncIterator<Page>,
  ): Promise<Page | undefined> {
    try {
      const next = await this.step(signal, () => iterator.next());
      if (next.done) return undefined;
      return { ...next.value, rows: (await this.copy(signal, next.value.rows)) as Json[] };
    } catch (error) {
      abandon(iterator);
      throw error;
    }
  }

  /** The plugin may go on to change what it returned. */
  private async copy(signal: AbortSignal, value: unknown): Promise<Json> {
    const text = await this.step(signal, () => textOf(value));
    if (Buffer.byteLength(text) > this.guard.maxResponseBytes) throw this.guard.responseTooLarge();
    return parseJson(text);
  }

  private async step<T>(signal: AbortSignal, work: () => T | Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const { promise: stopped, reject } = Promise.withResolvers<never>();
    const abort = (): void => {
      this.stop.abort();
      reject(signal.reason);
    };
    signal.addEventListener('abort', abort);
    try {
      return await Promise.race([work(), stopped]);
    } catch (error) {
      throw this.failures.inCall(error);
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }
}

/** Lets a generator clean up. It is not awaited, since one that hangs would never answer. */
function abandon(iterator: AsyncIterator<Page>): void {
  Promise.try(() => iterator.return?.()).catch(() => undefined);
}
