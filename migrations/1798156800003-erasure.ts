import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Erasure1798156800003 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A session loses its snapshots, its journal, and the text of what began at or after "since".
      -- The row comes first, so that an erasure is finished whichever process dies.
      CREATE TABLE erasures (
        tenant text NOT NULL,
        session_id uuid PRIMARY KEY REFERENCES sessions,
        since timestamptz NOT NULL,
        reason text NOT NULL CHECK (reason IN ('erased', 'expired')),
        subject text NOT NULL,
        run_id uuid REFERENCES runs,
        lease_until timestamptz NOT NULL DEFAULT '-infinity',
        finished_at timestamptz
      );
      CREATE INDEX ON erasures (tenant, finished_at);
      ALTER TABLE erasures ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON erasures USING (tenant = current_setting('bx.tenant', true));

      GRANT SELECT, INSERT, UPDATE ON erasures TO bx_app;
      GRANT DELETE ON turns, run_events, artifacts TO bx_app;
      GRANT UPDATE (request_sha256) ON idempotency_keys TO bx_app;

      CREATE INDEX ON runs (session_id);
      CREATE INDEX ON artifacts (cell_id);
      CREATE INDEX ON idempotency_keys (resource_id);
      CREATE INDEX ON audit_records (call_id) WHERE call_id IS NOT NULL;
      CREATE INDEX ON audit_records (session_id, seq) WHERE kind = 'session.erased';

      -- The application's only way to delete from the audit log: it takes the payloads that a
      -- record in the caller's own chain already declares erased, and no others.
      CREATE FUNCTION erase_audit_payloads(erased_session uuid) RETURNS void
      LANGUAGE sql SECURITY DEFINER AS $$
        WITH declared AS MATERIALIZED (
          SELECT tenant, seq, (detail::json ->> 'from')::bigint AS first_seq FROM audit_records
          WHERE tenant = current_setting('bx.tenant') AND session_id = erased_session
            AND kind = 'session.erased'
        )
        DELETE FROM audit_payloads p USING audit_records r, declared d
        WHERE r.tenant = d.tenant AND r.session_id = erased_session AND r.kind <> 'session.erased'
          AND r.seq >= d.first_seq AND r.seq < d.seq AND p.tenant = r.tenant AND p.seq = r.seq
      $$;
      REVOKE ALL ON FUNCTION erase_audit_payloads FROM PUBLIC;
      GRANT EXECUTE ON FUNCTION erase_audit_payloads TO bx_app;

      -- Otherwise a caller's temporary table could stand in for the chain.
      DO $$ BEGIN
        EXECUTE format(
          'ALTER FUNCTION erase_audit_payloads SET search_path = %I, pg_temp', current_schema()
        );
      END $$;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward. Restore a backup instead.'));
  }
}
