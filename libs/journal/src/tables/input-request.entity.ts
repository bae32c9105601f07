import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { CellEntity } from './cell.entity.js';
import { RunEntity } from './run.entity.js';

/** Something that a cell needs from its own caller: a tool's result, or the answer to a question. */
@Entity('input_requests')
export class InputRequestEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => CellEntity) cellId!: string;
  /** The run that the caller started, which for a subagent's cell is not its own. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => RunEntity) rootRunId!: string | null;
  /** By which a later attempt at the cell finds it again. */
  @Column('text') key!: string;
  @Column('text') kind!: string;
  @Column('text') name!: string;
  @Column('text', { default: 'pending' }) status!: 'pending' | 'answered' | 'expired' | 'void';
  @Column('bytea') sealedArguments!: Buffer;
  /** As it was given, so not yet masked. */
  @Column('bytea', { nullable: true }) sealedAnswer!: Buffer | null;
  /** The root run's events have told of it. */
  @Column('boolean', { default: false }) isAnnounced!: boolean;
  /** The cell's attempt when the request closed, until that attempt has seen so. */
  @Column('integer', { nullable: true }) unseenByAttempt!: number | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz') expiresAt!: Date;
}
