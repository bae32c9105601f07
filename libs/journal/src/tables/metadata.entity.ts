import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** A caller's own labels on a run, a session or a schedule. */
@Entity('metadata')
export class MetadataEntity {
  @PrimaryColumn('uuid') ownerId!: string;
  @Column('text') tenant!: string;
  @Column('bytea') sealedPairs!: Buffer;
}

/** The keyed hash of one label, by which its owner is found. */
@Entity('metadata_terms')
export class MetadataTermEntity {
  @Column('text') tenant!: string;
  @PrimaryColumn('uuid')
  @ForeignKey(() => MetadataEntity, { onDelete: 'CASCADE' })
  ownerId!: string;
  @PrimaryColumn('text') term!: string;
}
