import type { Status } from '@bx/contract';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { SessionEntity } from './session.entity.js';

/** One goal. A session has at most one open run. */
@Entity('runs')
export class RunEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => SessionEntity) sessionId!: string;
  @Column('text') subject!: string;
  @Column('text') agent!: string;
  @Column('uuid') keyId!: string;
  @Column('text', { array: true }) roles!: string[];
  @Column('text') status!: Status;
  @Column('boolean', { default: false }) dryRun!: boolean;
  @Column('bytea') sealedGoal!: Buffer;
  @Column('bytea') sealedProgress!: Buffer;
  /** What it was asked for beyond its goal: an answer's schema, or a script and its arguments. */
  @Column('bytea') sealedTerms!: Buffer;
  /** All that a script's run may call. Null for other runs. */
  @Column('text', { array: true, nullable: true }) scriptOperations!: string[] | null;
  /** Spent so far. Not sealed, so that Postgres can add up a tree's. */
  @Column('bigint', { default: 0 }) tokens!: number;
  /** For a run that code started: the run at the root, or the cell if that belongs to no run. */
  @Column('uuid', { nullable: true }) treeId!: string | null;
  @Column('uuid', { nullable: true }) @ForeignKey('cells') parentCellId!: string | null;
  @Column('integer', { default: 0 }) depth!: number;
  /** How many runs of its tree and depth may work at once. */
  @Column('integer', { nullable: true }) maxConcurrent!: number | null;
  @Column('boolean', { default: false }) cancelRequested!: boolean;
  @Column('uuid', { nullable: true }) leaseId!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) leaseUntil!: Date;
  @Column('text', { nullable: true }) traceparent!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

/** One message of a session's conversation with the model. */
@Entity('turns')
export class TurnEntity {
  @Column('text') tenant!: string;
  @PrimaryColumn('uuid') @ForeignKey(() => SessionEntity) sessionId!: string;
  @PrimaryColumn('bigint', { generated: true }) seq!: number;
  @Column('uuid') @ForeignKey(() => RunEntity) runId!: string;
  @Column('bytea') sealedBody!: Buffer;
}

/** What those who follow a run are sent. */
@Entity('run_events')
export class RunEventEntity {
  @Column('text') tenant!: string;
  @PrimaryColumn('uuid') @ForeignKey(() => RunEntity) runId!: string;
  /** From 1, with no gaps. */
  @PrimaryColumn('integer') seq!: number;
  @Column('bytea') sealedBody!: Buffer;
}
