import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** One person's OAuth grant to one system. Its tokens are the chain `grant ID` of `connector_tokens`. */
@Entity('user_grants')
export class UserGrantEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('text') connector!: string;
  @Column('text') subject!: string;
  /** A hash of the token service, client and scope, so that no token outlives a change to them. */
  @Column('text') client!: string;
  /** A proxy redeems one that is `consented`, and deletes one that has `ended`. */
  @Column('text') status!: 'asked' | 'consented' | 'active' | 'ended';
  /** Where to send the person, for orchestrators, which do not read the connectors' config. */
  @Column('bytea') sealedOffer!: Buffer;
  /** The authorisation code and its verifier, on their way to a proxy. */
  @Column('bytea', { nullable: true }) sealedConsent!: Buffer | null;
  /** Why the last code could not be redeemed, or why the grant ended. */
  @Column('text', { nullable: true }) problem!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) heldUntil!: Date;
  @Column('timestamptz', { nullable: true }) grantedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}
