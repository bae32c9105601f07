import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { SessionEntity } from './session.entity.js';

/** The values behind the mask tokens that a session was given, sealed a batch at a time. */
@Entity('vault_batches')
export class VaultBatchEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenant!: string;
  @Column('uuid') @ForeignKey(() => SessionEntity) sessionId!: string;
  @Column('bytea') sealedEntries!: Buffer;
}

/**
 * Which batches hold a token. The table has no primary or foreign key, which would be checked for
 * each row of a list. TypeORM needs a key, so the entity names the columns that tell rows apart.
 */
@Entity('vault_tokens')
export class VaultTokenEntity {
  @Column('text') tenant!: string;
  @PrimaryColumn('uuid') batchId!: string;
  @PrimaryColumn('bigint') hash!: number;
  @PrimaryColumn('text') family!: string;
}
