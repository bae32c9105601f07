import { createHash } from 'node:crypto';
import type { WebhookConfig } from '@bx/config';
import { backoffMs } from '@bx/contract';
import { metadata } from '@bx/journal';
import { loggable, type Logger, type Sql } from '@bx/runtime';
import { Agent } from 'undici';
import * as outbox from '../tables/outbox.js';
import { postMessage } from './post-message.js';

const MAX_IN_FLIGHT = 8;
const LEASE_MARGIN_MS = 10_000;
/** The wait after each failed attempt. The attempt after the last wait is the final one. */
const RETRY_SECONDS = [1, 5, 30, 300, 1800, 7200, 21_600, 43_200, 86_400];
const BACKOFF = { stepsMs: RETRY_SECONDS.map((seconds) => seconds * 1000), jitter: 0.1 };

/** One address. It has its own connections and its own limit, so it can hold up only itself. */
export class Receiver {
  readonly id: string;
  private readonly agent = new Agent();
  private readonly inFlight = new Set<Promise<void>>();
  private claiming?: Promise<void>;
  private closed = false;

  constructor(
    readonly config: WebhookConfig,
    private readonly sql: Sql,
    private readonly log: Logger,
  ) {
    this.id = createHash('sha256').update(config.url).digest('hex');
  }

  /** Starts what is due, as far as there is room, and does not wait for the answers. */
  sendDue(): Promise<void> {
    return (this.claiming ??= this.claimWhileRoom().finally(() => (this.claiming = undefined)));
  }

  /** Breaks off the attempts in flight. */
  async close(): Promise<void> {
    this.closed = true;
    await this.claiming?.catch(() => undefined);
    await this.agent.destroy();
    await Promise.all(this.inFlight);
  }

  private async claimWhileRoom(): Promise<void> {
    while (!this.closed && this.inFlight.size < MAX_IN_FLIGHT) {
      const leaseMs = this.config.timeoutMs + LEASE_MARGIN_MS;
      const message = await outbox.claim(this.sql, this.id, leaseMs);
      if (!message) return;
      const attempt: Promise<void> = this.deliver(message)
        .catch((error) => this.log.warn(loggable(error), "A webhook's outcome was not stored"))
        .finally(() => {
          this.inFlight.delete(attempt);
          // A backlog need not wait for the next sweep, which will also report any outage.
          this.sendDue().catch(() => undefined);
        });
      this.inFlight.add(attempt);
    }
  }

  private async deliver(message: outbox.Message): Promise<void> {
    const { sql, config } = this;
    // Added only now, so that the outbox holds no business data and erased metadata is never sent.
    const labels = await metadata.about(sql, message.data);
    const whole = labels ? { ...message, data: { ...message.data, metadata: labels } } : message;
    const problem = await postMessage(this.agent, config, sql.tenant, whole);
    if (!problem) return outbox.remove(sql, message);
    if (this.closed) return outbox.postpone(sql, message, 0);

    const { id, type, data, attempts } = message;
    // Only the origin: many services put a token in the path.
    const facts = { tenant: sql.tenant, to: new URL(config.url).origin, id, attempts, problem };
    if (attempts > RETRY_SECONDS.length) {
      this.log.error({ ...facts, type, data }, 'A webhook was given up');
      return outbox.remove(sql, message);
    }
    this.log.warn(facts, 'A webhook failed, and will be sent again');
    await outbox.postpone(sql, message, backoffMs(BACKOFF, attempts - 1));
  }
}
