import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class WorkerLibraries1798156800014 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The Python modules that an operator has added to this worker's sandboxes.
      ALTER TABLE workers ADD libraries text[] NOT NULL DEFAULT '{}';
    `);
  }

  down = refuseToGoBack;
}
