import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** Sessions that bx opens for one cell, and ends after it. */
export class SingleUseSessions1798156800045 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions ADD COLUMN is_single_use boolean NOT NULL DEFAULT false;
      CREATE INDEX sessions_single_use ON sessions (tenant) WHERE is_single_use AND end_reason IS NULL`);
  }

  down = refuseToGoBack;
}
