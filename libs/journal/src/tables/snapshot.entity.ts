import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { CellEntity } from './cell.entity.js';
import { SessionEntity } from './session.entity.js';

/** The state after a cell. Its row is written after its chunks, so a snapshot is whole or absent. */
@Entity('snapshots')
export class SnapshotEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => SessionEntity) sessionId!: string;
  @Column('uuid') @ForeignKey(() => CellEntity) cellId!: string;
  /** What made it, and so what can restore it. */
  @Column('text') engine!: string;
  @Column('integer') chunks!: number;
  @Column('bigint') bytes!: number;
  /** Kept for good, since a replay or a fork must start from it. */
  @Column('boolean', { default: false }) pinned!: boolean;
}

@Entity('snapshot_chunks')
export class SnapshotChunkEntity {
  @Column('text') tenant!: string;
  @Column('uuid') sessionId!: string;
  @PrimaryColumn('uuid') snapshotId!: string;
  @PrimaryColumn('integer') place!: number;
  @Column('bytea') sealedBytes!: Buffer;
  @Column('uuid', { nullable: true }) objectId!: string | null;
}
