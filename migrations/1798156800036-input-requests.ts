import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class InputRequests1798156800036 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE input_requests (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        cell_id uuid NOT NULL REFERENCES cells,
        root_run_id uuid REFERENCES runs,
        key text NOT NULL,
        kind text NOT NULL,
        name text NOT NULL,
        status text NOT NULL DEFAULT 'pending'
          CHECK (status IN ('pending', 'answered', 'expired', 'void')),
        sealed_arguments bytea NOT NULL,
        sealed_answer bytea,
        is_announced boolean NOT NULL DEFAULT false,
        unseen_by_attempt integer,
        created_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz NOT NULL,
        UNIQUE (cell_id, key)
      );
      CREATE INDEX ON input_requests (tenant, expires_at) WHERE status = 'pending';
      CREATE INDEX ON input_requests (root_run_id) WHERE status = 'pending';
      ALTER TABLE input_requests ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON input_requests USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT, UPDATE, DELETE ON input_requests TO bx_app;

      -- The open requests of a cell and of the subagents at any depth below it, or null.
      CREATE FUNCTION awaited_inputs(waiter uuid) RETURNS uuid[] LANGUAGE plpgsql STABLE AS $$
      DECLARE
        level uuid[] := ARRAY[waiter];
        requests uuid[];
      BEGIN
        WHILE level IS NOT NULL LOOP
          SELECT requests || array_agg(id ORDER BY seq) INTO requests FROM input_requests
          WHERE cell_id = ANY (level) AND status = 'pending';

          SELECT array_agg(DISTINCT c.id) INTO level FROM tasks t JOIN cells c ON c.run_id = t.run_id
          WHERE t.cell_id = ANY (level) AND c.ended_at IS NULL;
        END LOOP;
        RETURN requests;
      END $$;

      CREATE FUNCTION announce_input() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM announce(NEW.tenant, 'input.needed', json_build_object(
          'requestId', NEW.id, 'kind', NEW.kind, 'sessionId', session_id,
          'runId', coalesce(NEW.root_run_id, run_id), 'cellId', id
        )) FROM cells WHERE id = NEW.cell_id;
        RETURN NULL;
      END $$;
      CREATE TRIGGER announce AFTER INSERT ON input_requests
        FOR EACH ROW EXECUTE FUNCTION announce_input();
    `);
  }

  down = refuseToGoBack;
}
