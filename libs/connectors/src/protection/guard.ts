import { setTimeout as sleep } from 'node:timers/promises';
import type { ProtectionSettings } from '@bx/config';
import { backoffMs, BxError, rootMessageOf } from '@bx/contract';
import { type Invocation, NotSentError, type Operation, UpstreamError } from '@bx/plugin';
import type { ConnectorHost } from '../connector-host.js';
import { networkFacts } from './network-failure.js';
import type { Leave, Turnstile } from './turnstile.js';

const BACKOFF = { firstMs: 100, maxMs: 2500, jitter: 1 };
const MB = 1024 * 1024;

/** One try at a request. It calls `start` just before sending, and obeys the signal it gets. */
export type Attempt<T> = (start: () => AbortSignal) => Promise<T>;

/** Stands between a connector of any kind and its system: turns, timeouts, retries and sizes. */
export class Guard {
  private readonly turnstile?: Turnstile;

  constructor(
    readonly name: string,
    private readonly settings: ProtectionSettings,
    host?: ConnectorHost,
  ) {
    this.turnstile = host?.turnstile(name, settings);
  }

  async run<T>(effect: Operation['effect'], call: Invocation, attempt: Attempt<T>): Promise<T> {
    const { value, leave } = await this.open(effect, call, attempt);
    leave();
    return value;
  }

  /** For a stream, which keeps its place until the caller leaves. */
  async open<T>(
    effect: Operation['effect'],
    invocation: Invocation,
    attempt: Attempt<T>,
  ): Promise<{ value: T; leave: Leave }> {
    const { signal, stopWaiting = signal, isLoading } = invocation;
    const turnstile = isLoading ? undefined : this.turnstile;
    for (let retries = 0; ; retries++) {
      if (signal?.aborted) throw cancelled();
      const leave = (await turnstile?.enter(stopWaiting)) ?? (() => undefined);
      try {
        return { value: await this.timed(invocation, attempt), leave };
      } catch (error) {
        const { isTransient, retryAfterMs = 0 } = error instanceof UpstreamError ? error.facts : {};
        if (retryAfterMs > 0) await this.turnstile?.pause(retryAfterMs);
        leave();

        const mayRetry = effect === 'read' && retries < this.settings.retries;
        if (!mayRetry || !isTransient || retryAfterMs > this.settings.maxWaitMs) throw error;
        const waitMs = retryAfterMs || backoffMs(BACKOFF, retries);
        await sleep(waitMs, undefined, { signal }).catch(() => undefined);
      }
    }
  }

  /** A further step of a stream. It needs no turn, but the switch and the timeout apply. */
  async proceed<T>(invocation: Invocation, attempt: Attempt<T>): Promise<T> {
    await this.turnstile?.assertOn();
    return this.timed(invocation, attempt);
  }

  checkRequestSize(bytes: number): void {
    const { maxRequestMb } = this.settings;
    if (bytes <= maxRequestMb * MB) return;
    const message = `A request to the ${this.name} system may have ${maxRequestMb} MB.`;
    throw new NotSentError('too_large', message);
  }

  get maxResponseBytes(): number {
    return Math.ceil(this.settings.maxResponseMb * MB);
  }

  responseTooLarge(): BxError {
    const message = `The ${this.name} system sent over ${this.settings.maxResponseMb} MB in one response.`;
    return new BxError('too_large', message);
  }

  /** Not transient: asking a slow system again only adds to its load. */
  timedOut(): UpstreamError {
    const message = `The ${this.name} system did not answer within ${this.settings.timeoutMs / 1000} s`;
    return new UpstreamError(message, { mayHaveActed: true });
  }

  private async timed<T>({ signal, notAfter }: Invocation, attempt: Attempt<T>): Promise<T> {
    // AbortSignal.any costs more than the rest of this class together.
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    signal?.addEventListener('abort', abort);
    let timer: NodeJS.Timeout | undefined;
    const start = (): AbortSignal => {
      if (notAfter !== undefined && Date.now() > notAfter) {
        throw new NotSentError('upstream_error', 'The time for sending this again has passed.');
      }
      timer ??= setTimeout(abort, this.settings.timeoutMs);
      if (signal?.aborted) abort();
      return stop.signal;
    };

    try {
      return await attempt(start);
    } catch (error) {
      if (signal?.aborted) throw cancelled();
      if (stop.signal.aborted) throw this.timedOut();
      if (error instanceof BxError) throw error;
      const message = `The ${this.name} system is unavailable: ${rootMessageOf(error)}`;
      const { mayHaveActed, isTransient } = networkFacts(error);
      throw new UpstreamError(message, { mayHaveActed: mayHaveActed && !!timer, isTransient });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}

function cancelled(): BxError {
  return new BxError('cancelled', 'The cell ended during the call.');
}
