import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class Subagents1798156800009 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions
        ADD parent_session_id uuid REFERENCES sessions,
        -- A call needs the leave of each of these agents too.
        ADD parent_agents text[] NOT NULL DEFAULT '{}';
      CREATE INDEX ON sessions (parent_session_id) WHERE parent_session_id IS NOT NULL;

      ALTER TABLE runs
        ADD terms json NOT NULL DEFAULT '{}',
        ADD tokens bigint NOT NULL DEFAULT 0,
        ADD tree_id uuid,
        ADD parent_cell_id uuid REFERENCES cells,
        ADD depth integer NOT NULL DEFAULT 0,
        ADD max_concurrent integer;
      CREATE INDEX ON runs (tree_id) WHERE tree_id IS NOT NULL;
      CREATE INDEX ON runs (tree_id, depth, seq) WHERE tree_id IS NOT NULL AND ended_at IS NULL;
      CREATE INDEX ON runs (parent_cell_id) WHERE parent_cell_id IS NOT NULL;

      ALTER TABLE calls DROP CONSTRAINT calls_kind_check,
        ADD CONSTRAINT calls_kind_check CHECK (kind IN ('read', 'write', 'changes', 'task'));

      -- Which run answers a call. A repair's call is answered by the run that a failed cell began.
      CREATE TABLE tasks (
        tenant text NOT NULL,
        call_id uuid PRIMARY KEY REFERENCES calls,
        cell_id uuid NOT NULL REFERENCES cells,
        run_id uuid NOT NULL REFERENCES runs
      );
      CREATE INDEX ON tasks (cell_id);
      CREATE INDEX ON tasks (run_id);
      ALTER TABLE tasks ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON tasks USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT ON tasks TO bx_app;

      -- The request that a cell waits for: its own, or that of a subagent at any depth below it.
      CREATE FUNCTION awaited_approval(waiter uuid) RETURNS uuid LANGUAGE plpgsql STABLE AS $$
      DECLARE
        level uuid[] := ARRAY[waiter];
        request uuid;
      BEGIN
        WHILE level IS NOT NULL AND request IS NULL LOOP
          SELECT id INTO request FROM approvals
          WHERE cell_id = ANY (level) AND status = 'pending' ORDER BY seq LIMIT 1;

          SELECT array_agg(c.id) INTO level FROM tasks t JOIN cells c ON c.run_id = t.run_id
          WHERE t.cell_id = ANY (level) AND c.ended_at IS NULL;
        END LOOP;
        RETURN request;
      END $$;
    `);
  }

  down = refuseToGoBack;
}
