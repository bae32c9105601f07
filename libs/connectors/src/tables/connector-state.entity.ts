import type { ConnectorConfig } from '@bx/config';
import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** What a proxy knows of a connector, for roles that do not read that part of the config. */
export interface Listing {
  name: string;
  kind: ConnectorConfig['kind'];
  status: 'enabled' | 'disabled' | 'unavailable';
  operations: number;
  problem?: string;
}

/** What all proxies must agree on about a connector. */
@Entity('connector_states')
export class ConnectorStateEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') name!: string;
  /** Null once the connector has left the config. Its switch is kept. */
  @Column('json', { nullable: true }) listing!: Listing | null;
  @Column('timestamptz', { nullable: true }) disabledAt!: Date | null;
  @Column('text', { nullable: true }) disabledBy!: string | null;
  @Column('bytea', { nullable: true }) sealedDisabledReason!: Buffer | null;
  @Column('timestamptz', { nullable: true }) pausedUntil!: Date | null;
  /** The number of its latest request that counted against a limit. */
  @Column('bigint', { default: 0 }) requests!: number;
}

/** The latest requests of a connector that has limits, and any that still hold a place. */
@Entity('connector_requests')
export class ConnectorRequestEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('text') connector!: string;
  @PrimaryColumn('bigint') number!: number;
  @Column('timestamptz') startedAt!: Date;
  @Column('timestamptz', { nullable: true }) heldUntil!: Date | null;
}
