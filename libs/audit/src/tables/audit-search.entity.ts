import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { AuditPayloadEntity } from './audit-record.entity.js';

/** The times that a stretch of the chain spans. Clocks differ, so spans can overlap. */
@Entity('audit_spans')
export class AuditSpanEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('bigint') firstSeq!: number;
  @Column('bigint') lastSeq!: number;
  @Column('timestamptz') earliest!: Date;
  @Column('timestamptz') latest!: Date;
  /** Of the indexer that began it. */
  @Column('smallint') format!: number;
}

/** What a payload can be found by. It goes with the payload, whoever deletes that. */
@ForeignKey(() => AuditPayloadEntity, ['tenant', 'seq'], ['tenant', 'seq'], { onDelete: 'CASCADE' })
@Entity('audit_mentions')
export class AuditMentionEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('bigint') seq!: number;
  /** The call that this payload is a chunk of rows from. */
  @Column('uuid', { nullable: true }) chunkOf!: string | null;
  /** Keyed hashes of the business ids in it. */
  @Column('bigint', { array: true }) terms!: number[];
  /** Terms whose records are found along with this one. */
  @Column('bigint', { array: true }) leads!: number[];
}
