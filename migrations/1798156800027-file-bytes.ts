import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** The blob store fills in a file's bytes after its row is inserted, in the same transaction. */
export class FileBytes1798156800027 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('GRANT UPDATE (sealed_bytes) ON files, artifacts TO bx_app');
  }

  down = refuseToGoBack;
}
