import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** Hot statements get plans that are made once, and do not depend on a table's statistics. */
export class SteadyPlans1798156800070 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE INDEX ON sessions (root_id) WHERE root_id IS NOT NULL;

      -- The open cells of these cells' subagents, or null.
      CREATE FUNCTION cells_below(parents uuid[]) RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
      DECLARE
        subagents uuid[];
      BEGIN
        SELECT array_agg(run_id) INTO subagents FROM tasks WHERE cell_id = ANY (parents);
        IF subagents IS NULL THEN RETURN NULL; END IF;
        RETURN (SELECT array_agg(id) FROM cells WHERE run_id = ANY (subagents) AND ended_at IS NULL);
      END $$;

      CREATE OR REPLACE FUNCTION awaited_approval(waiter uuid) RETURNS uuid LANGUAGE plpgsql STABLE AS $$
      DECLARE
        level uuid[] := ARRAY[waiter];
        request uuid;
      BEGIN
        WHILE level IS NOT NULL LOOP
          SELECT id INTO request FROM approvals
          WHERE cell_id = ANY (level) AND status = 'pending' ORDER BY seq LIMIT 1;
          EXIT WHEN request IS NOT NULL;
          level := cells_below(level);
        END LOOP;
        RETURN request;
      END $$;

      CREATE OR REPLACE FUNCTION awaited_inputs(waiter uuid) RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
      DECLARE
        level uuid[] := ARRAY[waiter];
        requests uuid[];
      BEGIN
        WHILE level IS NOT NULL LOOP
          SELECT requests || array_agg(id ORDER BY seq) INTO requests FROM input_requests
          WHERE cell_id = ANY (level) AND status = 'pending';
          level := cells_below(level);
        END LOOP;
        RETURN requests;
      END $$;

      CREATE OR REPLACE FUNCTION append_sealed_audit(
        headers json, digests bytea[], sizes integer[], bodies bytea[]
      ) RETURNS void LANGUAGE plpgsql AS $$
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

        -- A count that the planner could see would have it plan each call anew.
        INSERT INTO audit_payloads (tenant, seq, bytes, sealed_body)
        SELECT chain, last_seq + place, sizes[place], bodies[place]
        FROM generate_series(1, (SELECT cardinality(digests))) AS place;
      END $$;
    `);
  }

  down = refuseToGoBack;
}
