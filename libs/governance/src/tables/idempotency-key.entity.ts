import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** What a request created, so that the same request again is given the same thing. */
@Entity('idempotency_keys')
export class IdempotencyKeyEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') subject!: string;
  /** A keyed hash of the caller's key. */
  @PrimaryColumn('text') key!: string;
  /** Empty once the request has been erased. */
  @Column('bytea') requestHash!: Buffer;
  @Column('uuid') resourceId!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}
