import type { MigrationInterface, QueryRunner } from 'typeorm';

const TENANT_TABLES = {
  api_keys: 'SELECT, INSERT, UPDATE, DELETE',
  catalogs: 'SELECT, INSERT, UPDATE',
  sessions: 'SELECT, INSERT, UPDATE',
  runs: 'SELECT, INSERT, UPDATE',
  turns: 'SELECT, INSERT',
  run_events: 'SELECT, INSERT',
  cells: 'SELECT, INSERT, UPDATE',
  artifacts: 'SELECT, INSERT',
  idempotency_keys: 'SELECT, INSERT',
};

/**
 * Users' text lives in `json` columns. Unlike `text` and `jsonb`, that type keeps what it is given
 * byte for byte, so NUL, lone surrogates and long numbers all survive.
 */
export class Platform1798156800000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DO $$ BEGIN
        IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'bx_app') THEN
          CREATE ROLE bx_app NOLOGIN;
        END IF;
      EXCEPTION WHEN duplicate_object OR unique_violation THEN
        NULL; -- Roles belong to the cluster, and another database was migrated at the same time.
      END $$;

      DO $$ BEGIN
        SET LOCAL ROLE bx_app;
        RESET ROLE;
      EXCEPTION WHEN insufficient_privilege THEN
        GRANT bx_app TO CURRENT_USER;
      END $$;

      -- Its id keeps installations that share one Redis apart.
      CREATE TABLE installation (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
      INSERT INTO installation DEFAULT VALUES;

      CREATE TABLE workers (
        id uuid PRIMARY KEY,
        driver text NOT NULL,
        limits text NOT NULL,
        lease_until timestamptz NOT NULL
      );

      CREATE TABLE api_keys (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        subject text NOT NULL,
        roles text[] NOT NULL,
        secret_sha256 bytea NOT NULL,
        source text NOT NULL CHECK (source IN ('config', 'api')),
        created_at timestamptz NOT NULL DEFAULT now(),
        revoked_at timestamptz,
        UNIQUE (tenant, secret_sha256)
      );

      CREATE TABLE catalogs (
        tenant text NOT NULL,
        version text NOT NULL,
        format smallint NOT NULL,
        operations json NOT NULL,
        published_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (tenant, version)
      );

      CREATE TABLE sessions (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        subject text NOT NULL,
        agent text NOT NULL,
        read_rights json NOT NULL,
        end_reason text,
        worker_id uuid,
        fence integer NOT NULL DEFAULT 0,
        sandbox_state text,
        cell_count integer NOT NULL DEFAULT 0,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX ON sessions (tenant, seq);

      CREATE TABLE runs (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        session_id uuid NOT NULL REFERENCES sessions,
        subject text NOT NULL,
        agent text NOT NULL,
        key_id uuid NOT NULL,
        roles text[] NOT NULL,
        goal json NOT NULL,
        status text NOT NULL,
        progress json NOT NULL,
        cancel_requested boolean NOT NULL DEFAULT false,
        lease_id uuid,
        lease_until timestamptz NOT NULL DEFAULT now(),
        created_at timestamptz NOT NULL DEFAULT now(),
        ended_at timestamptz
      );
      CREATE INDEX ON runs (tenant, seq);
      CREATE UNIQUE INDEX one_open_run_per_session ON runs (tenant, session_id)
        WHERE ended_at IS NULL;

      CREATE TABLE turns (
        tenant text NOT NULL,
        session_id uuid NOT NULL REFERENCES sessions,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        run_id uuid NOT NULL REFERENCES runs,
        body json NOT NULL,
        PRIMARY KEY (session_id, seq)
      );

      CREATE TABLE run_events (
        tenant text NOT NULL,
        run_id uuid NOT NULL REFERENCES runs,
        seq integer NOT NULL,
        body json NOT NULL,
        PRIMARY KEY (run_id, seq)
      );

      CREATE TABLE cells (
        id uuid PRIMARY KEY,
        tenant text NOT NULL,
        session_id uuid NOT NULL REFERENCES sessions,
        run_id uuid REFERENCES runs,
        number integer NOT NULL,
        key_id uuid NOT NULL,
        roles text[] NOT NULL,
        language text NOT NULL,
        code json NOT NULL,
        status text NOT NULL DEFAULT 'queued',
        fence integer,
        cancel_requested boolean NOT NULL DEFAULT false,
        result json,
        created_at timestamptz NOT NULL DEFAULT now(),
        ended_at timestamptz,
        UNIQUE (session_id, number)
      );
      CREATE INDEX ON cells (run_id) WHERE run_id IS NOT NULL;
      CREATE INDEX ON cells (tenant, session_id, number) WHERE ended_at IS NULL;

      CREATE TABLE artifacts (
        id uuid PRIMARY KEY,
        tenant text NOT NULL,
        cell_id uuid NOT NULL REFERENCES cells,
        name text NOT NULL,
        media_type text NOT NULL,
        format smallint NOT NULL,
        bytes bytea NOT NULL
      );

      CREATE TABLE idempotency_keys (
        tenant text NOT NULL,
        subject text NOT NULL,
        key text NOT NULL,
        request_sha256 bytea NOT NULL,
        resource_id uuid NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (tenant, subject, key)
      );

      GRANT SELECT ON installation, bx_migrations TO bx_app;
      GRANT SELECT, INSERT, UPDATE, DELETE ON workers TO bx_app;
    `);

    for (const [table, privileges] of Object.entries(TENANT_TABLES)) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
        GRANT ${privileges} ON ${table} TO bx_app;
      `);
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward. Restore a backup instead.'));
  }
}
