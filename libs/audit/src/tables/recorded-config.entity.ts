import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** The config as a tenant's audit log last knew it. */
@Entity('recorded_configs')
export class RecordedConfigEntity {
  @PrimaryColumn('text') tenant!: string;
  @Column('bytea') sealedParts!: Buffer;
}

/** The tenants that each role has ever run with, by which it notices one that is gone. */
@Entity('configured_tenants')
export class ConfiguredTenantEntity {
  @PrimaryColumn('text') role!: string;
  @PrimaryColumn('text') name!: string;
}
