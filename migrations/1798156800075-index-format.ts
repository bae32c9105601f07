import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/**
 * An orchestrator that is yet to be replaced would find no ids in a chunk of columns, and mark it as
 * indexed. It does not know this column, so it fails instead and leaves the work to a new one.
 */
export class IndexFormat1798156800075 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE audit_spans ADD format smallint NOT NULL DEFAULT 1;
      ALTER TABLE audit_spans ALTER format DROP DEFAULT;
    `);
  }

  down = refuseToGoBack;
}
