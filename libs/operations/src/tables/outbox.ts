import { Any, Lease, Not, type Sql } from '@bx/runtime';
import { WebhookMessageEntity, WebhookReceiverEntity } from './webhook.entity.js';

/** `attempts` includes the one for which it was claimed. */
export type Message = Pick<WebhookMessageEntity, 'id' | 'type' | 'data' | 'createdAt' | 'attempts'>;

/** The count of attempts names the holder. */
const lease = new Lease('webhook_outbox', 'due_at');

/** Tells the triggers who listens. Messages for any other receiver are dropped with it. */
export async function setReceivers(
  sql: Sql,
  receivers: { id: string; events: string[] }[],
): Promise<void> {
  const others = Not(Any(receivers.map(({ id }) => id)));
  await sql.repository(WebhookReceiverEntity).delete({ tenant: sql.tenant, id: others });
  for (const { id, events } of receivers) {
    await sql.query(
      `INSERT INTO webhook_receivers VALUES ($1, $2, $3)
       ON CONFLICT (tenant, id) DO UPDATE SET events = excluded.events`,
      [sql.tenant, id, events],
    );
  }
}

/** Takes the message that is due first. If its taker dies, it falls due again after the lease. */
export async function claim(
  sql: Sql,
  receiverId: string,
  leaseMs: number,
): Promise<Message | undefined> {
  const [message] = await sql.query<Message>(
    `UPDATE webhook_outbox SET attempts = attempts + 1, ${lease.holdFor('$3')}
     WHERE id = (
       SELECT id FROM webhook_outbox WHERE tenant = $1 AND receiver_id = $2 AND ${lease.isFree}
       ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
     )
     RETURNING id, type, data, created_at, attempts`,
    [sql.tenant, receiverId, leaseMs],
  );
  return message;
}

/** Does nothing if the message has been claimed again since. */
export async function postpone(sql: Sql, { id, attempts }: Message, ms: number): Promise<void> {
  await sql.query(
    `UPDATE webhook_outbox SET ${lease.holdFor('$4')}
     WHERE tenant = $1 AND id = $2 AND attempts = $3`,
    [sql.tenant, id, attempts, ms],
  );
}

export async function remove(sql: Sql, { id }: Message): Promise<void> {
  await sql.repository(WebhookMessageEntity).delete({ tenant: sql.tenant, id });
}
