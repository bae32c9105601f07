import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** A tenant's operations, as a proxy published them. The newest is in force. */
@Entity('catalogs')
export class CatalogEntity {
  @PrimaryColumn('text') tenant!: string;
  /** The hash of the content, so proxies that agree publish one row. */
  @PrimaryColumn('text') version!: string;
  @Column('smallint') format!: number;
  @Column('bytea') sealedOperations!: Buffer;
  @Column('timestamptz', { default: () => 'now()' }) publishedAt!: Date;
}
