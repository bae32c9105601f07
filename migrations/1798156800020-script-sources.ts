import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** The sessions whose data is quoted by the scripts that a session has run. */
export class ScriptSources1798156800020 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      `ALTER TABLE sessions ADD COLUMN script_sources uuid[] NOT NULL DEFAULT '{}'`,
    );
  }

  down = refuseToGoBack;
}
