import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

export class Identity1798156800021 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE api_keys
        ADD expires_at timestamptz,
        -- Who made the key, then who made the key with which they did so, and so on.
        ADD made_by text[] NOT NULL DEFAULT '{}',
        -- The provider's lasting id of a person, once a token has shown one besides \`sub\`.
        ADD account text,
        -- The setting under which that was read.
        ADD account_claim text;
      CREATE UNIQUE INDEX one_person_per_account ON api_keys (tenant, issuer, account)
        WHERE source = 'oidc';

      -- The chain says who made each key, but not with which of their own, so all of those count.
      DO $$ DECLARE made record; BEGIN
        FOR made IN
          SELECT k.id, k.tenant, k.seq, r.subject AS maker
          FROM audit_records r JOIN api_keys k ON k.tenant = r.tenant
            AND k.id::text = substring(r.detail FROM '^[{]"id":"([0-9a-f-]{36})"')
          WHERE r.kind = 'key.created' ORDER BY k.seq
        LOOP
          UPDATE api_keys SET made_by = made.maker || ARRAY(
            SELECT DISTINCT name FROM api_keys own, unnest(own.made_by) name
            WHERE own.tenant = made.tenant AND own.subject = made.maker AND own.seq < made.seq
              AND name <> made.maker
          ) WHERE id = made.id;
        END LOOP;
      END $$;

      -- Each ordered pair of the names that a provider has for one person.
      CREATE TABLE aliases (
        tenant text NOT NULL,
        name text NOT NULL,
        alias text NOT NULL,
        person_id uuid NOT NULL REFERENCES api_keys ON DELETE CASCADE,
        PRIMARY KEY (tenant, name, alias)
      );
      CREATE INDEX ON aliases (person_id);
      ALTER TABLE aliases ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON aliases USING (tenant = current_setting('bx.tenant', true));

      -- Uses of a revoked or expired key that the chain does not hold yet.
      CREATE TABLE refused_uses (
        tenant text NOT NULL,
        key_id uuid NOT NULL,
        subject text NOT NULL,
        reason text NOT NULL,
        uses bigint NOT NULL,
        latest json NOT NULL,
        due_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (tenant, key_id)
      );
      ALTER TABLE refused_uses ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON refused_uses USING (tenant = current_setting('bx.tenant', true));

      GRANT SELECT, INSERT, UPDATE, DELETE ON aliases, refused_uses TO bx_app;
      GRANT UPDATE (subject) ON scripts, idempotency_keys TO bx_app;
    `);
  }

  down = refuseToGoBack;
}
