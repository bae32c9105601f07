import type { Approval, ApprovalStatus, Requirement } from '@bx/contract';
import { CallEntity, CellEntity } from '@bx/journal';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** A question put to people: may this be written, or did this write happen? */
@Entity('approvals')
export class ApprovalEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('text') kind!: Approval['kind'];
  @Column('uuid') @ForeignKey(() => CellEntity) cellId!: string;
  @Column('uuid') @ForeignKey(() => CallEntity) callId!: string;
  /** How often the call had been sent. */
  @Column('integer') sends!: number;
  /** How often people had been asked this before. */
  @Column('integer', { default: 0 }) round!: number;
  @Column('text', { default: 'pending' }) status!: ApprovalStatus;
  @Column('json') requirements!: Requirement[];
  /** Those that the requirements name, for finding a person's requests. */
  @Column('text', { array: true }) roles!: string[];
  @Column('bytea') sealedDecisions!: Buffer;
  /** What the rehearsal printed. Later rounds show the first one's. */
  @Column('bytea', { nullable: true }) sealedOutput!: Buffer | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) expiresAt!: Date | null;
}
