import type { ProtectionSettings } from '@bx/config';
import { NotSentError } from '@bx/plugin';
import { loggable, type Logger, repeat, type Sql, type Wakeups } from '@bx/runtime';
import * as connectorStates from '../tables/connector-states.js';

/** A dead proxy's places come free after this long. A live one renews them. */
const LEASE_MS = 10_000;
const RENEW_MS = 2500;
/** Wake-ups can be lost. */
const POLL_MS = 500;
/** One mistaken header must not close a connector for a day. */
const MAX_PAUSE_MS = 3_600_000;

/** How long a connector with no limits goes by one look at its switch. Turning it off outwaits that. */
export const SWITCH_DELAY_MS = 50;

/** Gives back a request's place under the concurrency cap. It never fails. */
export type Leave = () => void;

export function wakeupIdOf(tenant: string, connector: string): string {
  return `connector:${tenant}:${connector}`;
}

export function turnedOff(connector: string): NotSentError {
  const message = `The ${connector} connector is turned off. Only an administrator can turn it on.`;
  return new NotSentError('connector_disabled', message);
}

/**
 * Lets requests through to one system as its switch, Retry-After, rate limits and concurrency cap
 * allow. All proxies count in Postgres, so neither a restart nor an empty Redis resets a limit.
 */
export class Turnstile {
  private readonly wakeupId: string;
  private look = { at: -Infinity, isOpen: Promise.resolve(false) };
  private leaving: Promise<unknown> = Promise.resolve();
  private lastInLine: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly name: string,
    private readonly settings: ProtectionSettings,
    private readonly sql: Sql,
    private readonly wakeups: Wakeups,
    private readonly log: Logger,
  ) {
    this.wakeupId = wakeupIdOf(sql.tenant, name);
  }

  /** Waits for a turn, first come first served, or throws. */
  async enter(stopWaiting?: AbortSignal): Promise<Leave> {
    const deadline = performance.now() + this.settings.maxWaitMs;
    const { rateLimit, maxConcurrent } = this.settings;
    if (rateLimit.length === 0 && !maxConcurrent) {
      return (await this.isOpen()) ? () => undefined : this.awaitTurn(deadline, stopWaiting);
    }

    // Only the first in line asks Postgres. Those ahead have earlier deadlines.
    const ahead = this.lastInLine;
    const served = Promise.withResolvers<void>();
    this.lastInLine = ahead.then(() => served.promise);
    try {
      await untilOrAborted(ahead, stopWaiting);
      return await this.awaitTurn(deadline, stopWaiting);
    } finally {
      served.resolve();
    }
  }

  async assertOn(): Promise<void> {
    if (await connectorStates.isOff(this.sql, this.name)) throw turnedOff(this.name);
  }

  /** Holds back every proxy. The answer that asked for it matters more than a failure here. */
  async pause(ms: number): Promise<void> {
    await connectorStates
      .pause(this.sql, this.name, Math.min(ms, MAX_PAUSE_MS))
      .catch((error: unknown) => this.warn(error, 'Retry-After was not stored'));
    this.look.at = -Infinity;
  }

  /** Without limits nothing is counted, so requests share a recent look. */
  private isOpen(): Promise<boolean> {
    const at = performance.now();
    if (at - this.look.at >= SWITCH_DELAY_MS) {
      this.look = { at, isOpen: this.takeTurn().then(({ verdict }) => verdict === 'go') };
    }
    return this.look.isOpen;
  }

  private async awaitTurn(deadline: number, stopWaiting?: AbortSignal): Promise<Leave> {
    for (;;) {
      const woken = Promise.withResolvers<void>();
      const stopListening = this.wakeups.on(this.wakeupId, () => woken.resolve());
      let timer: NodeJS.Timeout | undefined;
      try {
        // The last chance must not be lost to a place that this proxy is already giving back.
        if (performance.now() >= deadline) await this.leaving;
        const turn = await this.takeTurn();
        if (turn.verdict === 'go') return this.hold(turn.number);
        if (turn.verdict === 'off') throw turnedOff(this.name);

        const leftMs = deadline - performance.now();
        if (turn.waitMs >= leftMs) throw this.tooBusy(turn);
        timer = setTimeout(woken.resolve, Math.min(turn.waitMs || POLL_MS, POLL_MS, leftMs));
        await untilOrAborted(woken.promise, stopWaiting);
        if (stopWaiting?.aborted) {
          throw new NotSentError('cancelled', 'The cell ended while the call waited for its turn.');
        }
      } finally {
        clearTimeout(timer);
        stopListening();
      }
    }
  }

  private takeTurn(): Promise<connectorStates.Turn> {
    return connectorStates.takeTurn(this.sql, this.name, this.settings, LEASE_MS);
  }

  private hold(number: number): Leave {
    if (!this.settings.maxConcurrent) return () => undefined;
    const stopRenewing = repeat(`Holding a place at ${this.name}`, RENEW_MS, this.log, () =>
      connectorStates.renew(this.sql, this.name, number, LEASE_MS),
    );
    return () => {
      this.leaving = stopRenewing()
        .then(() => connectorStates.release(this.sql, this.name, number))
        .then(() => this.wakeups.wake(this.wakeupId))
        .catch((error: unknown) => this.warn(error, 'A place was not given back, and will expire'));
    };
  }

  private tooBusy({ verdict, waitMs }: connectorStates.Turn): NotSentError {
    const again = `Try again in ${Math.ceil(waitMs / 1000)} s.`;
    const message =
      verdict === 'paused'
        ? `The ${this.name} system asked for a pause. ${again}`
        : verdict === 'rate'
          ? `The ${this.name} connector is at its rate limit. ${again}`
          : `The ${this.name} connector stayed at its limit of ${this.settings.maxConcurrent} requests at once.`;
    return new NotSentError('rate_limited', message, { retryAfterMs: waitMs });
  }

  private warn(error: unknown, message: string): void {
    this.log.warn({ ...loggable(error), connector: this.name }, message);
  }
}

async function untilOrAborted(event: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return;
  const aborted = Promise.withResolvers<void>();
  const onAbort = (): void => aborted.resolve();
  signal?.addEventListener('abort', onAbort);
  await Promise.race([event, aborted.promise]);
  signal?.removeEventListener('abort', onAbort);
}
