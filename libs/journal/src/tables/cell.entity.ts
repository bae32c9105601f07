import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { RunEntity } from './run.entity.js';
import { SessionEntity } from './session.entity.js';

/** A parked cell has begun, and holds no sandbox. */
type CellStatus = 'queued' | 'running' | 'parked' | 'succeeded' | 'failed' | 'cancelled';

/** One piece of code, with all that is needed to run it again. */
@Entity('cells')
export class CellEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => SessionEntity) sessionId!: string;
  @Column('uuid', { nullable: true }) @ForeignKey(() => RunEntity) runId!: string | null;
  /** Its place in the session. */
  @Column('integer') number!: number;
  @Column('uuid') keyId!: string;
  @Column('text', { array: true }) roles!: string[];
  @Column('text') language!: string;
  @Column('bytea') sealedCode!: Buffer;
  @Column('boolean', { default: false }) dryRun!: boolean;
  /** The session's files when it was submitted. */
  @Column('uuid', { array: true, default: [] }) fileIds!: string[];
  /** For its random numbers. */
  @Column('uuid', { default: () => 'gen_random_uuid()' }) seed!: string;
  @Column('text', { default: 'queued' }) status!: CellStatus;
  /** Rises whenever it is claimed. Only the latest attempt may act. */
  @Column('integer', { default: 0 }) attempts!: number;
  /** The session's fence at that claim. */
  @Column('integer', { nullable: true }) fence!: number | null;
  @Column('boolean', { default: false }) cancelRequested!: boolean;
  /** The cell whose state it ran on. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => CellEntity) parentId!: string | null;
  /** What it has printed so far, until it has a result. */
  @Column('bytea', { nullable: true }) sealedProgress!: Buffer | null;
  @Column('bytea', { nullable: true }) sealedResult!: Buffer | null;
  @Column('bytea', { nullable: true }) sealedClock!: Buffer | null;
  /** Set only if it ran to its end, and so is part of the session's state. */
  @Column('bytea', { nullable: true }) sealedOutputDigest!: Buffer | null;
  @Column('text', { nullable: true }) traceparent!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}
