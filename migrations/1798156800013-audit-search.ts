import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** Both tables are derived from the log, by libs/audit/src/search. Emptied together, they fill again. */
export class AuditSearch1798156800013 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX ON audit_records (tenant, subject, seq);
      CREATE INDEX ON audit_records (tenant, kind, seq);
      CREATE INDEX ON audit_records (tenant, agent, seq) WHERE agent IS NOT NULL;
      CREATE INDEX ON audit_records (tenant, outcome, seq) WHERE outcome IS NOT NULL;

      -- For the overview.
      CREATE INDEX ON audit_records (tenant, at) WHERE kind = 'model.reply' OR outcome = 'denied';
      CREATE INDEX ON runs (tenant, created_at);
      CREATE INDEX ON cells (tenant, created_at);

      -- The times that each stretch of the chain spans. Clocks differ, so spans can overlap.
      CREATE TABLE audit_spans (
        tenant text NOT NULL,
        first_seq bigint NOT NULL,
        last_seq bigint NOT NULL,
        earliest timestamptz NOT NULL,
        latest timestamptz NOT NULL,
        PRIMARY KEY (tenant, first_seq)
      );

      -- Hashes of the business ids in a payload. They go with it, whoever deletes it.
      CREATE TABLE audit_mentions (
        tenant text NOT NULL,
        seq bigint NOT NULL,
        chunk_of uuid,
        ids bigint[] NOT NULL,
        PRIMARY KEY (tenant, seq),
        FOREIGN KEY (tenant, seq) REFERENCES audit_payloads ON DELETE CASCADE ON UPDATE CASCADE
      );
      CREATE INDEX ON audit_mentions USING gin (ids) WITH (gin_pending_list_limit = 512);

      CREATE FUNCTION business_id_hash(tenant text, id text) RETURNS bigint
      LANGUAGE sql IMMUTABLE AS $$ SELECT hashtextextended(tenant || ' ' || id, 0) $$;

      -- Postgres uses no GIN index under row security, so this applies the tenant's filter itself.
      -- A chunk of rows stands for the record of its call, once there is one.
      CREATE FUNCTION audit_records_mentioning(id text) RETURNS SETOF bigint
      LANGUAGE sql STABLE SECURITY DEFINER ROWS 10 SET enable_seqscan = off AS $$
        WITH found AS MATERIALIZED (
          SELECT tenant, seq, chunk_of FROM audit_mentions
          WHERE ids @> ARRAY[business_id_hash(current_setting('bx.tenant'), id)]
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

      GRANT SELECT, INSERT, UPDATE ON audit_spans TO bx_app;
      GRANT INSERT ON audit_mentions TO bx_app;
    `);

    for (const table of ['audit_spans', 'audit_mentions']) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
      `);
    }
  }

  down = refuseToGoBack;
}
