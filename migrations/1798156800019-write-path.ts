import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

const TREE_KEY = `encode(sha256(convert_to(coalesce(s.root_id, s.id) || k.match_key, 'UTF8')), 'hex')`;

export class WritePath1798156800019 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await addTrees(runner);
    await addRounds(runner);
    await addRestoreCheck(runner);
  }

  down = refuseToGoBack;
}

function addTrees(runner: QueryRunner): Promise<unknown> {
  return runner.query(`
    -- The first session of its tree, or null if it is that session.
    ALTER TABLE sessions ADD root_id uuid REFERENCES sessions;
    WITH RECURSIVE tree AS (
      SELECT id, id AS root_id FROM sessions WHERE parent_session_id IS NULL AND forked_from IS NULL
      UNION ALL
      SELECT s.id, tree.root_id
      FROM tree JOIN sessions s ON coalesce(s.parent_session_id, s.forked_from) = tree.id
    )
    UPDATE sessions s SET root_id = tree.root_id FROM tree
    WHERE s.id = tree.id AND tree.id <> tree.root_id;

    -- Each hash includes the id of the tree, so it finds no other tree's calls.
    ALTER TABLE calls
      ADD record_key text,
      ADD fingerprint text,
      ADD outline text,
      ADD is_again boolean NOT NULL DEFAULT false,
      ADD sealed_print bytea;

    -- Earlier calls are known only by their arguments as the code spelt them.
    UPDATE calls k SET fingerprint = ${TREE_KEY}
    FROM cells c JOIN sessions s ON s.id = c.session_id
    WHERE c.id = k.cell_id AND k.kind = 'write' AND k.sealed_request IS NOT NULL;
    UPDATE calls k SET record_key = ${TREE_KEY}
    FROM cells c JOIN sessions s ON s.id = c.session_id
    WHERE c.id = k.cell_id AND k.kind = 'read' AND k.sealed_outcome IS NOT NULL
      AND s.end_reason IS NULL AND s.id IN (
        SELECT session_id FROM cells WHERE ended_at IS NULL OR ended_at > now() - interval '30 days'
      );

    CREATE INDEX ON calls (record_key) WHERE record_key IS NOT NULL;
    CREATE INDEX ON calls (fingerprint) WHERE fingerprint IS NOT NULL;
    CREATE INDEX ON calls (outline) WHERE outline IS NOT NULL;
    CREATE INDEX ON calls (repeats_id) WHERE repeats_id IS NOT NULL;

    -- What a script or a subagent has reserved now counts for the run or the session above it.
    UPDATE reservations v
    SET total_key = replace(v.total_key, r.id::text, coalesce(root.id, s.root_id)::text)
    FROM calls k JOIN cells c ON c.id = k.cell_id JOIN sessions s ON s.id = c.session_id
      JOIN runs r ON r.id = c.run_id LEFT JOIN runs root ON root.id = r.tree_id
    WHERE k.id = v.call_id AND r.tree_id IS NOT NULL;
  `);
}

function addRounds(runner: QueryRunner): Promise<unknown> {
  return runner.query(`
    -- A write is asked about again if its approval no longer suffices when it is to be sent.
    ALTER TABLE approvals
      ADD round integer NOT NULL DEFAULT 0,
      DROP CONSTRAINT approvals_call_id_kind_sends_key,
      ADD UNIQUE (call_id, kind, sends, round);

    -- Settling a write takes the signers that the write took.
    UPDATE approvals doubt SET roles = asked.roles, requirements = asked.requirements
    FROM calls k JOIN calls head ON head.id = coalesce(k.parent_id, k.id)
      JOIN approvals asked ON asked.call_id = coalesce(head.asked_with, head.id) AND asked.kind = 'write'
    WHERE k.id = doubt.call_id AND doubt.kind = 'in_doubt' AND doubt.status = 'pending';
  `);
}

function addRestoreCheck(runner: QueryRunner): Promise<unknown> {
  return runner.query(`
    -- Differs in a restored copy. A dump is loaded into new tables, recovery from an archive starts
    -- a new timeline, and the private server is told when its files were made.
    CREATE FUNCTION database_origin() RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
      origin text := concat_ws(' ',
        'calls'::regclass::oid,
        (SELECT oid FROM pg_database WHERE datname = current_database()),
        current_setting('bx.files_made', true));
    BEGIN
      RETURN concat_ws(' ', origin,
        (SELECT system_identifier FROM pg_control_system()),
        left(pg_walfile_name(pg_current_wal_lsn()), 8));
    EXCEPTION
      -- Some managed servers keep their storage to themselves.
      WHEN insufficient_privilege OR feature_not_supported OR object_not_in_prerequisite_state THEN
        RETURN origin;
    END $$;

    ALTER TABLE installation ADD origin text, ADD restored_at timestamptz;
    UPDATE installation SET origin = database_origin();

    -- When this database was first seen to be a restored copy, or null.
    CREATE FUNCTION notice_restore() RETURNS timestamptz LANGUAGE sql SECURITY DEFINER AS $$
      UPDATE installation SET origin = database_origin(), restored_at = now()
      WHERE origin <> database_origin();
      SELECT restored_at FROM installation;
    $$;
    REVOKE ALL ON FUNCTION notice_restore FROM PUBLIC;
    GRANT EXECUTE ON FUNCTION notice_restore TO bx_app;
    DO $$ BEGIN
      EXECUTE format('ALTER FUNCTION notice_restore SET search_path = %I, pg_temp', current_schema());
    END $$;
  `);
}
