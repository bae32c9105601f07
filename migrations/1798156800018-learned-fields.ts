import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** The names and types of fields that replies had and their schemas did not. It holds no value. */
export class LearnedFields1798156800018 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE learned_fields (
        tenant text NOT NULL,
        -- A hash of the roles, masks and row rules under which the reply was released.
        outlook text NOT NULL,
        operation text NOT NULL,
        -- Dotted, and empty for the result itself.
        path text NOT NULL,
        type text NOT NULL,
        place integer NOT NULL,
        seen_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (tenant, outlook, operation, path, type)
      );
      ALTER TABLE learned_fields ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON learned_fields USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT, UPDATE, DELETE ON learned_fields TO bx_app;
    `);
  }

  down = refuseToGoBack;
}
