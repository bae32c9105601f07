import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AuditLog1798156800001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE audit_records (
        tenant text NOT NULL,
        seq bigint NOT NULL,
        format smallint NOT NULL,
        at timestamptz(3) NOT NULL,
        kind text NOT NULL,
        subject text NOT NULL,
        agent text,
        session_id uuid,
        run_id uuid,
        cell_id uuid,
        call_id uuid,
        operation text,
        outcome text,
        detail text NOT NULL,
        payload_hash bytea NOT NULL,
        hash bytea NOT NULL,
        PRIMARY KEY (tenant, seq)
      );
      CREATE INDEX ON audit_records (session_id, seq) WHERE session_id IS NOT NULL;
      CREATE INDEX ON audit_records (run_id, seq) WHERE run_id IS NOT NULL;
      CREATE INDEX ON audit_records (cell_id, seq) WHERE cell_id IS NOT NULL;
      CREATE INDEX ON audit_records (tenant, operation, seq) WHERE operation IS NOT NULL;

      -- Payloads sit beside the chain, so that erasing one need not break it.
      CREATE TABLE audit_payloads (
        tenant text NOT NULL,
        seq bigint NOT NULL,
        salt bytea NOT NULL,
        body bytea NOT NULL,
        PRIMARY KEY (tenant, seq)
      );

      -- Links a batch to the chain in one round trip, whichever process appended last.
      CREATE FUNCTION append_audit(headers json, digests bytea[], salts bytea[], bodies bytea[])
      RETURNS void LANGUAGE plpgsql AS $$
      DECLARE
        chain text := current_setting('bx.tenant');
        last_seq bigint;
        last_hash bytea;
        entry audit_records;
        place integer := 0;
      BEGIN
        PERFORM pg_advisory_xact_lock(hashtextextended('bx audit ' || chain, 0));
        SELECT seq, hash INTO last_seq, last_hash
          FROM audit_records WHERE tenant = chain ORDER BY seq DESC LIMIT 1;

        FOR entry IN SELECT * FROM json_populate_recordset(NULL::audit_records, headers) LOOP
          place := place + 1;
          last_seq := coalesce(last_seq, 0) + 1;
          last_hash := sha256(coalesce(last_hash, '') || int8send(last_seq) || digests[place]);
          entry.seq := last_seq;
          entry.hash := last_hash;
          INSERT INTO audit_records SELECT entry.*;
          INSERT INTO audit_payloads VALUES (chain, last_seq, salts[place], bodies[place]);
        END LOOP;
      END $$;
    `);

    for (const table of ['audit_records', 'audit_payloads']) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
        GRANT SELECT, INSERT ON ${table} TO bx_app;
      `);
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The audit log is never dropped by a migration.'));
  }
}
