import { CallEntity, CellEntity, RunEntity } from '@bx/journal';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** Which run answers a call. A repair's call is answered by the run that a failed cell began. */
@Entity('tasks')
export class TaskEntity {
  @Column('text') tenant!: string;
  @PrimaryColumn('uuid') @ForeignKey(() => CallEntity) callId!: string;
  @Column('uuid') @ForeignKey(() => CellEntity) cellId!: string;
  @Column('uuid') @ForeignKey(() => RunEntity) runId!: string;
}
