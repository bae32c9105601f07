import { Column, Entity, PrimaryColumn } from '../database/mapping.js';

/** One row. Its id keeps installations that share one Redis apart. */
@Entity('installation')
export class InstallationEntity {
  @PrimaryColumn('uuid', { default: () => 'gen_random_uuid()' }) id!: string;
  /** What `database_origin()` last gave. It differs in a restored copy. */
  @Column('text', { nullable: true }) origin!: string | null;
  @Column('timestamptz', { nullable: true }) restoredAt!: Date | null;
}
