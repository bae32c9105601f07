import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class TokenVault1798156800006 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The values behind the tokens that a session was given, sealed a batch at a time.
      CREATE TABLE vault_batches (
        id uuid PRIMARY KEY,
        tenant text NOT NULL,
        session_id uuid NOT NULL REFERENCES sessions,
        sealed_entries bytea NOT NULL
      );
      CREATE INDEX ON vault_batches (session_id);
      ALTER TABLE vault_batches ALTER sealed_entries SET STORAGE EXTERNAL;

      -- Which batches hold a token. A foreign key would be checked for each of a list's rows.
      CREATE TABLE vault_tokens (
        hash bigint NOT NULL,
        batch_id uuid NOT NULL,
        tenant text NOT NULL,
        family text NOT NULL
      );
      CREATE INDEX ON vault_tokens (hash);
      CREATE INDEX ON vault_tokens (batch_id);

      -- Writes that waited at once share the approval of the first of them.
      ALTER TABLE calls ADD asked_with uuid;
      CREATE INDEX ON calls (asked_with) WHERE asked_with IS NOT NULL;
    `);

    for (const table of ['vault_batches', 'vault_tokens']) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
        GRANT SELECT, INSERT, DELETE ON ${table} TO bx_app;
      `);
    }
  }

  down = refuseToGoBack;
}
