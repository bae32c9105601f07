import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class PlannedWrites1798156800022 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A planned write is one that a rehearsal met. The cell's real write names it in plan_id.
      ALTER TABLE calls
        DROP CONSTRAINT calls_kind_check,
        ADD CONSTRAINT calls_kind_check
          CHECK (kind IN ('read', 'write', 'changes', 'task', 'planned')),
        ADD plan_id uuid REFERENCES calls;
      CREATE UNIQUE INDEX ON calls (plan_id) WHERE plan_id IS NOT NULL;
    `);
  }

  down = refuseToGoBack;
}
