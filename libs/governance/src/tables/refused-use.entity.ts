import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** Uses of a revoked or expired key that the audit log does not hold yet. */
@Entity('refused_uses')
export class RefusedUseEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('uuid') keyId!: string;
  @Column('text') subject!: string;
  @Column('text') reason!: string;
  @Column('bigint') uses!: number;
  @Column('json') latest!: { address: string; route: string };
  /** When the next record may be written. */
  @Column('timestamptz', { default: () => 'now()' }) dueAt!: Date;
}
