import { RunEntity } from '@bx/journal';
import { Column, Entity, ForeignKey, PrimaryColumn, VirtualColumn } from '@bx/runtime';

/** One version of a saved script. */
@Entity('scripts')
export class ScriptEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint', { generated: true }) seq!: number;
  @Column('text') tenant!: string;
  @Column('text') name!: string;
  /** The name without case, `_` or `-`, since each language spells it in its own way. */
  @Column('text') nameKey!: string;
  @Column('integer') version!: number;
  @Column('text') subject!: string;
  @Column('text') agent!: string;
  /** The run that it was saved from. */
  @Column('uuid', { nullable: true }) @ForeignKey(() => RunEntity) runId!: string | null;
  @Column('smallint') format!: number;
  /** Null once deleted. The row stays, so that a version never comes to mean other code. */
  @Column('bytea', { nullable: true }) sealedContent!: Buffer | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;

  /** The session of its run. */
  @VirtualColumn('uuid', {
    query: (script) => `SELECT session_id FROM runs WHERE id = ${script}.run_id`,
  })
  sessionId!: string | null;

  /** Every later version, if there is any, has been deleted. */
  @VirtualColumn('boolean', {
    select: false,
    query: (script) => `SELECT NOT EXISTS (
      SELECT FROM scripts later WHERE later.tenant = ${script}.tenant AND later.name_key = ${script}.name_key
        AND later.version > ${script}.version AND later.sealed_content IS NOT NULL)`,
  })
  isLatest?: boolean;
}
