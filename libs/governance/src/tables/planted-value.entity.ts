import { CallEntity } from '@bx/journal';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/** A value that a write stored after untrusted text had been read, and that nothing vouched for. */
@Entity('planted_values')
export class PlantedValueEntity {
  @PrimaryColumn('text') tenant!: string;
  /** A keyed hash of the value. */
  @PrimaryColumn('text') mark!: string;
  /** The latest such write. */
  @Column('uuid') @ForeignKey(() => CallEntity) callId!: string;
}
