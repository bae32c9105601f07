import { attemptEach, type Database, type LiveConfig, type Logger } from '@bx/runtime';
import * as outbox from '../tables/outbox.js';
import { Receiver } from './receiver.js';

/** Empties the outbox. Every orchestrator does, and a claim in Postgres keeps them apart. */
export class WebhookDelivery {
  private readonly receivers = new Map<string, Receiver[]>();

  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly log: Logger,
  ) {}

  /** Must end before the API opens, or its first events would find nobody listening. */
  async subscribe(): Promise<void> {
    for (const [tenant, { webhooks }] of this.config.current.tenants) {
      const sql = this.db.tenant(tenant);
      const receivers = webhooks.map((webhook) => new Receiver(webhook, sql, this.log));
      this.receivers.set(tenant, receivers);
      await outbox.setReceivers(
        sql,
        receivers.map((receiver) => ({ id: receiver.id, events: receiver.config.events })),
      );
    }
  }

  sweep(tenant: string): Promise<void> {
    return attemptEach(
      this.receivers.get(tenant) ?? [],
      ({ config }) => ({ to: new URL(config.url).origin }),
      (receiver) => receiver.sendDue(),
    );
  }

  async close(): Promise<void> {
    await Promise.all([...this.receivers.values()].flat().map((receiver) => receiver.close()));
  }
}
