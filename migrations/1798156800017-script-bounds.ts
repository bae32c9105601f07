import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** The only operations that a script's run may call. Other runs have none, and no such bound. */
export class ScriptBounds1798156800017 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE runs ADD script_operations text[]');
  }

  down = refuseToGoBack;
}
