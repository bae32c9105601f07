import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class SignIn1798156800012 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A person whom a provider vouches for is a key without a secret, so that whatever follows
      -- a key's roles or its revocation follows theirs too.
      ALTER TABLE api_keys
        DROP CONSTRAINT api_keys_source_check,
        ADD CHECK (source IN ('config', 'api', 'oidc')),
        ADD issuer text,
        ADD claims json,
        ADD claims_issued_at timestamptz;
      CREATE UNIQUE INDEX one_person_per_subject ON api_keys (tenant, issuer, subject)
        WHERE source = 'oidc';

      CREATE TABLE sign_ins (
        tenant text NOT NULL,
        secret_sha256 bytea NOT NULL,
        kind text NOT NULL CHECK (kind IN ('cookie', 'link')),
        key_id uuid NOT NULL REFERENCES api_keys ON DELETE CASCADE,
        used_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz NOT NULL,
        PRIMARY KEY (tenant, secret_sha256)
      );
      CREATE INDEX ON sign_ins (key_id);
      CREATE INDEX ON sign_ins (tenant, expires_at);
      ALTER TABLE sign_ins ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON sign_ins USING (tenant = current_setting('bx.tenant', true));

      -- A wrong key belongs to no tenant.
      CREATE TABLE failed_attempts (
        network text NOT NULL,
        fingerprint bytea NOT NULL,
        at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (network, fingerprint)
      );
      CREATE INDEX ON failed_attempts (at);

      GRANT SELECT, INSERT, UPDATE, DELETE ON sign_ins, failed_attempts TO bx_app;
    `);
  }

  down = refuseToGoBack;
}
