import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** The same chain, with one insert for a whole batch: each insert opens every index of the log. */
export class BatchedAudit1798156800016 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE OR REPLACE FUNCTION append_audit(headers json, digests bytea[], salts bytea[], bodies bytea[])
      RETURNS void LANGUAGE plpgsql AS $$
      DECLARE
        chain text := current_setting('bx.tenant');
        last_seq bigint;
        last_hash bytea;
        hashes bytea[];
      BEGIN
        PERFORM pg_advisory_xact_lock(hashtextextended('bx audit ' || chain, 0));
        SELECT seq, hash INTO last_seq, last_hash
          FROM audit_records WHERE tenant = chain ORDER BY seq DESC LIMIT 1;
        last_seq := coalesce(last_seq, 0);

        FOR place IN 1 .. cardinality(digests) LOOP
          last_hash := sha256(coalesce(last_hash, '') || int8send(last_seq + place) || digests[place]);
          hashes[place] := last_hash;
        END LOOP;

        INSERT INTO audit_records (tenant, seq, format, at, kind, subject, agent, session_id, run_id,
          cell_id, call_id, operation, outcome, detail, payload_hash, hash)
        SELECT tenant, last_seq + ordinality, format, at, kind, subject, agent, session_id, run_id,
          cell_id, call_id, operation, outcome, detail, payload_hash, hashes[ordinality]
        FROM json_populate_recordset(NULL::audit_records, headers) WITH ORDINALITY;

        INSERT INTO audit_payloads (tenant, seq, salt, body)
        SELECT chain, last_seq + place, salts[place], bodies[place]
        FROM generate_series(1, cardinality(digests)) AS place;
      END $$;
    `);
  }

  down = refuseToGoBack;
}
