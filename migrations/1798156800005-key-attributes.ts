import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class KeyAttributes1798156800005 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`ALTER TABLE api_keys ADD COLUMN attributes json NOT NULL DEFAULT '{}'`);
  }

  down = refuseToGoBack;
}
