import type { MigrationInterface, QueryRunner } from 'typeorm';

const TENANT_TABLES = [
  'calls',
  'call_chunks',
  'approvals',
  'reservations',
  'snapshots',
  'snapshot_chunks',
];

/** Columns named `sealed_…` are encrypted for their tenant, and carry their own format version. */
export class Durability1798156800002 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A session's state is a chain of cells: its head, the head's parent, and so on. A fork
      -- is another session with a head in the same chain.
      ALTER TABLE sessions
        DROP sandbox_state,
        ADD head_cell_id uuid REFERENCES cells,
        ADD forked_from uuid REFERENCES sessions;
      CREATE INDEX ON sessions (forked_from) WHERE forked_from IS NOT NULL;

      ALTER TABLE cells
        ADD parent_id uuid REFERENCES cells,
        ADD seed uuid NOT NULL DEFAULT gen_random_uuid(),
        ADD clock json,
        -- Set only if the cell ran to its end, and so is part of the state.
        ADD output_sha256 bytea,
        ADD attempts integer NOT NULL DEFAULT 0,
        ADD dry_run boolean NOT NULL DEFAULT false;

      ALTER TABLE runs ADD dry_run boolean NOT NULL DEFAULT false;

      -- The journal. A read enters it when it ends, and a write before it is sent.
      CREATE TABLE calls (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        cell_id uuid NOT NULL REFERENCES cells,
        -- A change set's writes belong to it; only calls without a parent came from the code.
        parent_id uuid REFERENCES calls,
        operation text NOT NULL,
        match_key text NOT NULL,
        occurrence integer NOT NULL,
        kind text NOT NULL CHECK (kind IN ('read', 'write', 'changes')),
        state text NOT NULL,
        target text,
        sends integer NOT NULL DEFAULT 0,
        first_sent_at timestamptz,
        repeats_id uuid REFERENCES calls,
        clock json,
        sealed_request bytea,
        sealed_outcome bytea,
        finished_at timestamptz
      );
      CREATE UNIQUE INDEX ON calls (cell_id, match_key, occurrence) WHERE parent_id IS NULL;
      CREATE INDEX ON calls (cell_id, seq);
      CREATE INDEX ON calls (parent_id) WHERE parent_id IS NOT NULL;
      CREATE INDEX ON calls (tenant) WHERE state = 'sending';

      CREATE TABLE call_chunks (
        tenant text NOT NULL,
        cell_id uuid NOT NULL REFERENCES cells,
        call_id uuid NOT NULL,
        place integer NOT NULL,
        sealed_rows bytea NOT NULL,
        PRIMARY KEY (call_id, place)
      );
      CREATE INDEX ON call_chunks (cell_id);
      ALTER TABLE call_chunks ALTER sealed_rows SET STORAGE EXTERNAL;

      -- Every question put to a person: may this be written, or did this write happen?
      CREATE TABLE approvals (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        kind text NOT NULL CHECK (kind IN ('write', 'in_doubt')),
        call_id uuid NOT NULL REFERENCES calls,
        sends integer NOT NULL,
        cell_id uuid NOT NULL REFERENCES cells,
        status text NOT NULL DEFAULT 'pending',
        roles text[] NOT NULL,
        requirements json NOT NULL,
        decisions json NOT NULL DEFAULT '[]',
        created_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz,
        UNIQUE (call_id, kind, sends)
      );
      CREATE INDEX ON approvals (cell_id);
      CREATE INDEX ON approvals (tenant, status, seq);

      -- What each write adds to a running total, for as long as it may yet be applied.
      CREATE TABLE reservations (
        tenant text NOT NULL,
        total_key text NOT NULL,
        call_id uuid NOT NULL REFERENCES calls,
        amount numeric NOT NULL,
        PRIMARY KEY (tenant, total_key, call_id)
      );

      -- The state after a cell. Its row is written last, so a snapshot is whole or absent.
      CREATE TABLE snapshots (
        id uuid PRIMARY KEY,
        tenant text NOT NULL,
        session_id uuid NOT NULL REFERENCES sessions,
        cell_id uuid NOT NULL REFERENCES cells,
        engine text NOT NULL,
        chunks integer NOT NULL,
        bytes bigint NOT NULL,
        -- Later cells ran on what this snapshot restored, so a replay must start from it.
        pinned boolean NOT NULL DEFAULT false,
        UNIQUE (cell_id, engine)
      );
      CREATE INDEX ON snapshots (session_id);

      CREATE TABLE snapshot_chunks (
        tenant text NOT NULL,
        session_id uuid NOT NULL,
        snapshot_id uuid NOT NULL,
        place integer NOT NULL,
        sealed_bytes bytea NOT NULL,
        PRIMARY KEY (snapshot_id, place)
      );
      CREATE INDEX ON snapshot_chunks (session_id);
      ALTER TABLE snapshot_chunks ALTER sealed_bytes SET STORAGE EXTERNAL;
    `);

    for (const table of TENANT_TABLES) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
        GRANT SELECT, INSERT, UPDATE, DELETE ON ${table} TO bx_app;
      `);
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward. Restore a backup instead.'));
  }
}
