import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** What tells one subject's keys apart. */
export class KeyLabels1798156800052 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(
      `ALTER TABLE api_keys ADD COLUMN label text, ADD COLUMN prefix text,
         ADD COLUMN last_used_at timestamptz`,
    );
  }

  down = refuseToGoBack;
}
