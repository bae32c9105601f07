import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** The newest token of a chain of OAuth refresh tokens, each of which works once. */
@Entity('connector_tokens')
export class ConnectorTokenEntity {
  @PrimaryColumn('text') tenant!: string;
  /** A hash of the refresh token in the config, or the name of a person's grant. */
  @PrimaryColumn('text') id!: string;
  /** Rises with each lease and each stored token. */
  @Column('integer') version!: number;
  @Column('bytea', { nullable: true }) sealed!: Buffer | null;
  /** The version whose lease stored the token. */
  @Column('integer', { default: 0 }) sealedUnder!: number;
  @Column('timestamptz', { nullable: true }) leasedUntil!: Date | null;
}
