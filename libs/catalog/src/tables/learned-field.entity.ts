import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** The name and type of a field that a reply had and its schema did not. */
@Entity('learned_fields')
export class LearnedFieldEntity {
  @PrimaryColumn('text') tenant!: string;
  /** A hash of the roles, masks and row rules under which the reply was released. */
  @PrimaryColumn('text') outlook!: string;
  @PrimaryColumn('text') operation!: string;
  /** Dotted, and empty for the result itself. Disguised, since a reply may use values as keys. */
  @PrimaryColumn('text') path!: string;
  @PrimaryColumn('text') type!: string;
  /** Keeps the fields in the order of a reply. */
  @Column('integer') place!: number;
  @Column('timestamptz', { default: () => 'now()' }) seenAt!: Date;
}
