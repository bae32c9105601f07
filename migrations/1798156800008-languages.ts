import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** Cells already name their language. What large lists lacked was a quick way into the audit log. */
export class Languages1798156800008 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DO $$ BEGIN
        ALTER TABLE audit_payloads ALTER body SET COMPRESSION lz4;
      EXCEPTION WHEN feature_not_supported THEN
        -- This Postgres was built without it, and keeps its slower default.
      END $$`);
  }

  down = refuseToGoBack;
}
