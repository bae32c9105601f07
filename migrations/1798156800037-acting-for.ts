import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** The person for whom a session's key acts, and each person's own grants to systems. */
export class ActingFor1798156800037 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE sessions ADD COLUMN on_behalf_of text;
      CREATE INDEX sessions_by_person ON sessions (tenant, on_behalf_of) WHERE on_behalf_of IS NOT NULL;
      CREATE INDEX api_keys_by_subject ON api_keys (tenant, subject);

      CREATE TABLE user_grants (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        connector text NOT NULL,
        subject text NOT NULL,
        client text NOT NULL,
        status text NOT NULL,
        sealed_offer bytea NOT NULL,
        sealed_consent bytea,
        problem text,
        held_until timestamptz NOT NULL DEFAULT now(),
        granted_at timestamptz,
        ended_at timestamptz
      );
      CREATE UNIQUE INDEX one_grant_per_person ON user_grants (tenant, subject, connector)
        WHERE status <> 'ended';
      CREATE INDEX grants_to_attend ON user_grants (tenant) WHERE status IN ('consented', 'ended');

      ALTER TABLE user_grants ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON user_grants USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT, UPDATE, DELETE ON user_grants TO bx_app`);
  }

  down = refuseToGoBack;
}
