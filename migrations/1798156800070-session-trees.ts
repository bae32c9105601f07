import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** Finds the sessions of one tree. */
export class SessionTrees1798156800070 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('CREATE INDEX ON sessions (root_id) WHERE root_id IS NOT NULL');
  }

  down = refuseToGoBack;
}
