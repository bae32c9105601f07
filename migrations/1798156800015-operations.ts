import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class Operations1798156800015 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Stored with the work, a trace outlasts a lost job and a crash as the work does.
      ALTER TABLE runs ADD traceparent text;
      ALTER TABLE cells ADD traceparent text;

      -- Which secret key makes the session's mask tokens, so that a rotation does not change them.
      ALTER TABLE sessions ADD keyring_id text;
      CREATE INDEX ON sessions (tenant, created_at) WHERE end_reason IS NULL;
      CREATE INDEX ON sessions (tenant, worker_id) WHERE worker_id IS NOT NULL;

      CREATE TABLE token_usage (
        tenant text NOT NULL,
        day date NOT NULL,
        tokens bigint NOT NULL,
        PRIMARY KEY (tenant, day)
      );

      CREATE TABLE siem_cursors (
        tenant text NOT NULL,
        sink text NOT NULL,
        -- The last audit record that the sink has taken.
        seq bigint NOT NULL DEFAULT 0,
        failures integer NOT NULL DEFAULT 0,
        lease_id uuid NOT NULL,
        lease_until timestamptz NOT NULL,
        PRIMARY KEY (tenant, sink)
      );
    `);

    for (const table of ['token_usage', 'siem_cursors']) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
        GRANT SELECT, INSERT, UPDATE ON ${table} TO bx_app;
      `);
    }
  }

  down = refuseToGoBack;
}
