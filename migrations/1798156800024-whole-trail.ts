import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** The old index held unkeyed hashes. It is emptied with its spans, and orchestrators fill it again. */
export class WholeTrail1798156800024 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      TRUNCATE audit_mentions, audit_spans;
      DROP FUNCTION audit_records_mentioning, business_id_hash;
      ALTER TABLE audit_mentions RENAME ids TO terms;
      ALTER TABLE audit_mentions ADD leads bigint[] NOT NULL;

      -- The records that have a term, and then those that have one of their leads.
      -- Postgres uses no GIN index under row security, so this applies the tenant's filter itself.
      -- A chunk of rows stands for the record of its call, once there is one.
      CREATE FUNCTION audit_records_mentioning(term bigint) RETURNS SETOF bigint
      LANGUAGE sql STABLE SECURITY DEFINER ROWS 10 SET enable_seqscan = off SET jit = off AS $$
        WITH RECURSIVE found AS (
          SELECT tenant, seq, chunk_of, leads FROM audit_mentions WHERE terms @> ARRAY[term]
          UNION
          SELECT next.* FROM found, unnest(found.leads) AS lead, LATERAL (
            SELECT tenant, seq, chunk_of, leads FROM audit_mentions WHERE terms @> ARRAY[lead] OFFSET 0
          ) next
        )
        SELECT coalesce((
          SELECT max(seq) FILTER (WHERE kind = 'call') FROM audit_records WHERE call_id = f.chunk_of
        ), f.seq)
        FROM found f WHERE f.tenant = current_setting('bx.tenant')
      $$;
      REVOKE ALL ON FUNCTION audit_records_mentioning FROM PUBLIC;
      GRANT EXECUTE ON FUNCTION audit_records_mentioning TO bx_app;
      DO $$ BEGIN
        EXECUTE format(
          'ALTER FUNCTION audit_records_mentioning SET search_path = %I, pg_temp', current_schema()
        );
      END $$;

      -- The config as each tenant's audit log last knew it.
      CREATE TABLE recorded_configs (tenant text PRIMARY KEY, sealed_parts bytea NOT NULL);
      ALTER TABLE recorded_configs ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON recorded_configs USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT, UPDATE ON recorded_configs TO bx_app;

      -- The tenants that each role has ever run with, by which it notices one that is gone.
      CREATE TABLE configured_tenants (role text, name text, PRIMARY KEY (role, name));
      GRANT SELECT, INSERT ON configured_tenants TO bx_app;
    `);
  }

  down = refuseToGoBack;
}
