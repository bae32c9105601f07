import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** An object in the blob store that has yet to be deleted. A trigger enters it when its row goes. */
@Entity('dead_objects')
export class DeadObjectEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
}
