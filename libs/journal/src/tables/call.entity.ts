import type { Change } from '@bx/contract';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { CellEntity } from './cell.entity.js';

/** A write goes from `pending` through `sending` to its end. Other calls end as `done`. */
export type CallState = Change['status'] | 'done';

/**
 * The journal. A read enters it when it ends, and a write before it is sent. Its hashes are stored
 * disguised, and are null once the session has been erased.
 */
@Entity('calls')
export class CallEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => CellEntity) cellId!: string;
  @Column('text') operation!: string;
  /** `changes` heads a batch: a change set or a `.map`. A rehearsal's writes are `planned`. */
  @Column('text') kind!: 'read' | 'write' | 'changes' | 'task' | 'planned';
  @Column('text') state!: CallState;
  /** A replay finds the call by this hash of its arguments, and by which such call it was. */
  @Column('text', { nullable: true }) matchKey!: string | null;
  @Column('integer') occurrence!: number;
  /** The batch that it is part of. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => CallEntity) parentId!: string | null;
  /** The call whose approval decides this one: itself, or the first that waited with it. */
  @Column('uuid', { nullable: true }) askedWith!: string | null;
  /** The earlier write that answered this one. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => CallEntity) repeatsId!: string | null;
  /** The planned write that this one makes. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => CallEntity) planId!: string | null;
  /** The latest write that was to take this one back. Its state says whether it did. */
  @Column('uuid', { nullable: true }) undoneBy!: string | null;
  /** A hash of the write's operation and path, without its body. */
  @Column('text', { nullable: true }) target!: string | null;
  /** Equal for the tree's reads and writes of one record. */
  @Column('text', { nullable: true }) recordKey!: string | null;
  /** Equal for the tree's identical writes. */
  @Column('text', { nullable: true }) fingerprint!: string | null;
  /** Equal for those that differ only in the times that they hold. */
  @Column('text', { nullable: true }) outline!: string | null;
  /** The code asked for an identical write to be made again. */
  @Column('boolean', { default: false }) isAgain!: boolean;
  /** An approver struck it out. A real write is also struck if its planned one is. */
  @Column('boolean', { default: false }) isStruck!: boolean;
  @Column('integer', { default: 0 }) sends!: number;
  @Column('timestamptz', { nullable: true }) firstSentAt!: Date | null;
  /** The cell's clock when it made the call, and how often that had been read. */
  @Column('bytea', { nullable: true }) sealedClock!: Buffer | null;
  @Column('bigint', { nullable: true }) clockReadings!: number | null;
  @Column('bytea', { nullable: true }) sealedRequest!: Buffer | null;
  @Column('bytea', { nullable: true }) sealedOutcome!: Buffer | null;
  /** What the write left of its record, or should leave. */
  @Column('bytea', { nullable: true }) sealedPrint!: Buffer | null;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
}

/** Some rows of a long list. They are stored as they are sent, before the call has its own row. */
@Entity('call_chunks')
export class CallChunkEntity {
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => CellEntity) cellId!: string;
  @PrimaryColumn('uuid') callId!: string;
  @PrimaryColumn('integer') place!: number;
  @Column('bytea') sealedRows!: Buffer;
  @Column('uuid', { nullable: true }) objectId!: string | null;
}
