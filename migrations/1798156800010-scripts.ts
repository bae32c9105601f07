import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class Scripts1798156800010 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE scripts (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        -- The name without case, _ or -, since each language spells it in its own way.
        name_key text NOT NULL,
        name text NOT NULL,
        version integer NOT NULL,
        subject text NOT NULL,
        agent text NOT NULL,
        run_id uuid REFERENCES runs,
        format smallint NOT NULL,
        -- Null once deleted. The row stays, so that a version never comes to mean other code.
        sealed_content bytea,
        created_at timestamptz NOT NULL DEFAULT now(),
        UNIQUE (tenant, name_key, version)
      );
      ALTER TABLE scripts ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON scripts USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT, UPDATE (sealed_content) ON scripts TO bx_app;
    `);
  }

  down = refuseToGoBack;
}
