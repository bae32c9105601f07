import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** How far the audit log has been exported to one sink. */
@Entity('siem_cursors')
export class SiemCursorEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') sink!: string;
  /** The last record that the sink has taken. */
  @Column('bigint', { default: 0 }) seq!: number;
  @Column('integer', { default: 0 }) failures!: number;
  @Column('uuid') leaseId!: string;
  /** After a failure, also when to try again. */
  @Column('timestamptz') leaseUntil!: Date;
}
