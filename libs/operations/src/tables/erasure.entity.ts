import { RunEntity, SessionEntity } from '@bx/journal';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** The order to erase a session. It is stored first, so it is carried out whichever process dies. */
@Entity('erasures')
export class ErasureEntity {
  @Column('text') tenant!: string;
  @PrimaryColumn('uuid') @ForeignKey(() => SessionEntity) sessionId!: string;
  /** What began at or after this time loses its text. It may be either infinity. */
  @Column('timestamptz') since!: Date;
  @Column('text') reason!: 'erased' | 'expired';
  @Column('text') subject!: string;
  /** The run whose erasure was asked for. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => RunEntity) runId!: string | null;
  @Column('timestamptz', { default: '-infinity' }) leaseUntil!: Date;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
}
