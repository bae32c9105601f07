import type { Tick } from '@bx/contract';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** A script or a goal that runs by the clock. */
@Entity('schedules')
export class ScheduleEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('text') subject!: string;
  /** Whose rights it runs with. The key may since have been removed. */
  @Column('uuid') keyId!: string;
  @Column('text', { nullable: true }) onBehalfOf!: string | null;
  @Column('text') cron!: string;
  @Column('text') timezone!: string;
  @Column('bytea') sealedWork!: Buffer;
  /** Why bx paused it, or why its tick is held up. */
  @Column('bytea', { nullable: true }) sealedNotice!: Buffer | null;
  /** Its next tick, or null while it is paused. */
  @Column('timestamptz', { nullable: true }) nextAt!: Date | null;
  /** A tick that is held up is left alone until then. */
  @Column('timestamptz', { default: () => 'now()' }) retryAt!: Date;
  @Column('uuid', { nullable: true }) lastRunId!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}

/** One line of a schedule's history. */
@Entity('schedule_ticks')
export class ScheduleTickEntity {
  @PrimaryColumn('uuid')
  @ForeignKey(() => ScheduleEntity, { onDelete: 'CASCADE' })
  scheduleId!: string;
  @PrimaryColumn('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  /** Unique within its schedule. Null for a run that somebody asked for. */
  @Column('timestamptz', { nullable: true }) dueAt!: Date | null;
  @Column('timestamptz', { default: () => 'now()' }) at!: Date;
  @Column('text') outcome!: Tick['outcome'];
  @Column('uuid', { nullable: true }) runId!: string | null;
}
