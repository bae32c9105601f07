import { Column, Entity, PrimaryColumn } from '@bx/runtime';

/** The model tokens that a tenant spent on one day, in UTC. */
@Entity('token_usage')
export class TokenUsageEntity {
  @PrimaryColumn('text') tenant!: string;
  @PrimaryColumn('date') day!: string;
  @Column('bigint') tokens!: number;
}
