import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class PlantedValues1798156800050 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE planted_values (
        tenant text NOT NULL,
        mark text NOT NULL,
        call_id uuid NOT NULL REFERENCES calls,
        PRIMARY KEY (tenant, mark)
      );
      CREATE INDEX ON planted_values (call_id);
      ALTER TABLE planted_values ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON planted_values USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT, UPDATE, DELETE ON planted_values TO bx_app;
    `);
  }

  down = refuseToGoBack;
}
