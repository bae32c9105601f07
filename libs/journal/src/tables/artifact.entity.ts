import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { CellEntity } from './cell.entity.js';

/** A file that a cell made. */
@Entity('artifacts')
export class ArtifactEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => CellEntity) cellId!: string;
  @Column('bytea') sealedName!: Buffer;
  @Column('text') mediaType!: string;
  @Column('bytea') sealedBytes!: Buffer;
  @Column('uuid', { nullable: true }) objectId!: string | null;
}
