import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** Writes that an approver has struck out, what a rehearsal printed, and a way to find dry runs. */
export class Strikes1798156800039 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE calls ADD is_struck boolean NOT NULL DEFAULT false;
      CREATE INDEX ON calls (cell_id) WHERE is_struck;
      CREATE INDEX ON calls (cell_id) WHERE state = 'dry_run';
      ALTER TABLE approvals ADD sealed_output bytea;
    `);
  }

  down = refuseToGoBack;
}
