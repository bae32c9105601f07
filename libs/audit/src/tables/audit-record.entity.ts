import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** One link of a tenant's hash chain. The application can only append. */
@Entity('audit_records')
export class AuditRecordEntity {
  @PrimaryColumn('text') tenant!: string;
  /** From 1, with no gaps. */
  @PrimaryColumn('bigint') seq!: number;
  @Column('smallint') format!: number;
  @Column({ type: 'timestamptz', precision: 3 }) at!: Date;
  @Column('text') kind!: string;
  @Column('text') subject!: string;
  @Column('text', { nullable: true }) agent!: string | null;
  @Column('uuid', { nullable: true }) sessionId!: string | null;
  @Column('uuid', { nullable: true }) runId!: string | null;
  @Column('uuid', { nullable: true }) cellId!: string | null;
  @Column('uuid', { nullable: true }) callId!: string | null;
  @Column('text', { nullable: true }) operation!: string | null;
  @Column('text', { nullable: true }) outcome!: string | null;
  /** JSON, as the very text that was hashed. It holds no business data. */
  @Column('text') detail!: string;
  @Column('bytea') payloadHash!: Buffer;
  /** Covers this record and the hash of the one before. */
  @Column('bytea') hash!: Buffer;
}

/** A record's business data. It lies beside the chain, so that erasing it breaks nothing. */
@Entity('audit_payloads')
export class AuditPayloadEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('bigint') seq!: number;
  /** The size before sealing. */
  @Column('integer') bytes!: number;
  @Column('bytea') sealedBody!: Buffer;
}
