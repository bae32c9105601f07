import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class Files1798156800011 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A replaced file stays, since a replay needs what each cell saw.
      CREATE TABLE files (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        session_id uuid NOT NULL REFERENCES sessions,
        name text NOT NULL,
        size integer NOT NULL,
        sha256 bytea NOT NULL,
        sealed_bytes bytea NOT NULL
      );
      CREATE INDEX ON files (session_id);
      ALTER TABLE files ALTER sealed_bytes SET STORAGE EXTERNAL;
      ALTER TABLE files ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON files USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT, DELETE ON files TO bx_app;

      ALTER TABLE sessions ADD file_ids uuid[] NOT NULL DEFAULT '{}';
      ALTER TABLE cells
        -- The session's files when the cell was submitted.
        ADD file_ids uuid[] NOT NULL DEFAULT '{}',
        -- What a running cell has printed so far.
        ADD progress json;

      ALTER TABLE artifacts ALTER bytes SET STORAGE EXTERNAL;
    `);
  }

  down = refuseToGoBack;
}
