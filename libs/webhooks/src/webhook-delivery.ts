import type { Platform } from '@bx/platform';
import * as outbox from './outbox.js';
import { Receiver } from './receiver.js';

/** Empties the outbox. Every orchestrator does, and a claim in Postgres keeps them apart. */
export class WebhookDelivery {
  private readonly receivers: Receiver[] = [];

  constructor(private readonly platform: Pick<Platform, 'config' | 'db' | 'log'>) {}

  /** Must end before the API opens, or its first events would find nobody listening. */
  async subscribe(): Promise<void> {
    const { config, db, log } = this.platform;
    for (const [tenant, { webhooks }] of config.tenants) {
      const sql = db.tenant(tenant);
      const receivers = webhooks.map((webhook) => new Receiver(webhook, sql, log));
      this.receivers.push(...receivers);
      await outbox.setReceivers(
        sql,
        receivers.map((receiver) => ({ id: receiver.id, events: receiver.config.events })),
      );
    }
  }

  async sweep(): Promise<void> {
    for (const receiver of this.receivers) await receiver.sendDue();
  }

  async close(): Promise<void> {
    await Promise.all(this.receivers.map((receiver) => receiver.close()));
  }
}
