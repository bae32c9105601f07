import type { JsonObject } from '@bx/contract';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** Who listens, for the triggers that fill the outbox. */
@Entity('webhook_receivers')
export class WebhookReceiverEntity {
  @PrimaryColumn('text') tenant!: string;
  /** A hash of the address, which may itself hold a secret. */
  @PrimaryColumn('text') id!: string;
  @Column('text', { array: true }) events!: string[];
}

/** One event for one receiver. Its row lasts until it is delivered or given up. */
@ForeignKey(() => WebhookReceiverEntity, ['tenant', 'receiverId'], ['tenant', 'id'], {
  onDelete: 'CASCADE',
})
@Entity('webhook_outbox')
export class WebhookMessageEntity {
  @PrimaryColumn('uuid', { default: () => 'gen_random_uuid()' }) id!: string;
  @Column('text') tenant!: string;
  @Column('text') receiverId!: string;
  @Column('text') type!: string;
  @Column('json') data!: JsonObject;
  /** Including one that is under way. */
  @Column('integer', { default: 0 }) attempts!: number;
  @Column('timestamptz', { default: () => 'now()' }) dueAt!: Date;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}
