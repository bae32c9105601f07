import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';
import { ApiKeyEntity } from './api-key.entity.js';

/** A browser's cookie, or a link that is exchanged for one. */
@Entity('sign_ins')
export class SignInEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('bytea') secretSha256!: Buffer;
  @Column('text') kind!: 'cookie' | 'link';
  @Column('uuid') @ForeignKey(() => ApiKeyEntity, { onDelete: 'CASCADE' }) keyId!: string;
  @Column('timestamptz', { default: () => 'now()' }) usedAt!: Date;
  @Column('timestamptz') expiresAt!: Date;
}
