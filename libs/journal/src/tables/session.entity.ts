import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** Holds variables. Its state is a chain of cells: its head, the head's parent, and so on. */
@Entity('sessions')
export class SessionEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('text') subject!: string;
  /** The person for whom all its work is done. It never changes hands. */
  @Column('text', { nullable: true }) onBehalfOf!: string | null;
  @Column('text') agent!: string;
  /** The widest rights under which its variables may have been fetched. */
  @Column('bytea') sealedReadRights!: Buffer;
  /** Null while it is open. */
  @Column('text', { nullable: true }) endReason!: string | null;
  /** bx opened it for an undo's cell, and ends it after that. */
  @Column('boolean', { default: false }) isSingleUse!: boolean;
  @Column('uuid', { nullable: true }) workerId!: string | null;
  /** Rises whenever it passes to another worker. */
  @Column('integer', { default: 0 }) fence!: number;
  @Column('integer', { default: 0 }) cellCount!: number;
  @Column('uuid', { nullable: true }) @ForeignKey('cells') headCellId!: string | null;
  /** A fork has its head in the chain of the session that it came from. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => SessionEntity) forkedFrom!: string | null;
  /** The session whose code started this one's run. */
  @Column('uuid', { nullable: true })
  @ForeignKey(() => SessionEntity)
  parentSessionId!: string | null;
  /** A call must also be allowed for each of these, from its parent's agent to the root's. */
  @Column('text', { array: true, default: [] }) parentAgents!: string[];
  /** The first session of its tree, or null if it is that session. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => SessionEntity) rootId!: string | null;
  /** The files that its next cell will find. */
  @Column('uuid', { array: true, default: [] }) fileIds!: string[];
  /** The sessions whose data is quoted by the scripts that it has run. */
  @Column('uuid', { array: true, default: [] }) scriptSources!: string[];
  /** Which secret key makes its mask tokens, so that a rotation does not change them. */
  @Column('text', { nullable: true }) keyringId!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}
