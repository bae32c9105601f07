import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** The person for whom a session's key acts. */
export class ActingFor1798156800037 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions ADD COLUMN on_behalf_of text;
      CREATE INDEX sessions_by_person ON sessions (tenant, on_behalf_of) WHERE on_behalf_of IS NOT NULL;
      CREATE INDEX api_keys_by_subject ON api_keys (tenant, subject)`);
  }

  down = refuseToGoBack;
}
