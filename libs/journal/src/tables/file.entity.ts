import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { SessionEntity } from './session.entity.js';

/** An upload. One that is replaced stays, since a replay needs what each cell saw. */
@Entity('files')
export class FileEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => SessionEntity) sessionId!: string;
  @Column('bytea') sealedName!: Buffer;
  @Column('integer') size!: number;
  @Column('bytea') sealedSha256!: Buffer;
  @Column('bytea') sealedBytes!: Buffer;
  @Column('uuid', { nullable: true }) objectId!: string | null;
}
