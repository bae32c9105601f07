import type { Key } from '@bx/contract';
import { Column, Entity, ForeignKey, PrimaryColumn } from '@bx/runtime';

/**
 * A key, or a person whom a provider vouches for. A person is a key without a secret, so that
 * whatever follows a key's roles or its revocation follows theirs too.
 */
@Entity('api_keys')
export class ApiKeyEntity {
  @PrimaryColumn('uuid', { default: () => 'gen_random_uuid()' }) id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('text') subject!: string;
  @Column('text', { nullable: true }) label!: string | null;
  @Column('text', { nullable: true }) prefix!: string | null;
  @Column('text', { array: true }) roles!: string[];
  @Column('bytea') sealedAttributes!: Buffer;
  @Column('text') source!: Key['source'];
  /** For a person, a handle that is one byte longer than any secret's hash. */
  @Column('bytea') secretSha256!: Buffer;
  /** Who made the key, then who made the key with which they did so, and so on. */
  @Column('text', { array: true, default: [] }) madeBy!: string[];
  @Column('text', { nullable: true }) issuer!: string | null;
  /** The claims that decide a person's rights, from the provider's newest statement. */
  @Column('bytea', { nullable: true }) sealedClaims!: Buffer | null;
  @Column('timestamptz', { nullable: true }) claimsIssuedAt!: Date | null;
  /** The provider's lasting id of the person, and the setting under which it was read. */
  @Column('text', { nullable: true }) account!: string | null;
  @Column('text', { nullable: true }) accountClaim!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) expiresAt!: Date | null;
  @Column('timestamptz', { nullable: true }) lastUsedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) revokedAt!: Date | null;
}

/** Each ordered pair of the names that a provider has for one person. */
@Entity('aliases')
export class AliasEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') name!: string;
  @PrimaryColumn('text') alias!: string;
  @Column('uuid') @ForeignKey(() => ApiKeyEntity, { onDelete: 'CASCADE' }) personId!: string;
}
