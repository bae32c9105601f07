import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** Schedules with their history, and the metadata of runs, sessions and schedules. */
export class Schedules1798156800038 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE metadata (
        owner_id uuid PRIMARY KEY,
        tenant text NOT NULL,
        sealed_pairs bytea NOT NULL
      );

      -- Under row security, Postgres would not use an index on an array of these.
      CREATE TABLE metadata_terms (
        tenant text NOT NULL,
        owner_id uuid NOT NULL REFERENCES metadata ON DELETE CASCADE,
        term text NOT NULL,
        PRIMARY KEY (owner_id, term)
      );
      CREATE INDEX ON metadata_terms (tenant, term);

      CREATE TABLE schedules (
        id uuid PRIMARY KEY,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        subject text NOT NULL,
        key_id uuid NOT NULL,
        on_behalf_of text,
        cron text NOT NULL,
        timezone text NOT NULL,
        sealed_work bytea NOT NULL,
        sealed_notice bytea,
        next_at timestamptz,
        retry_at timestamptz NOT NULL DEFAULT now(),
        last_run_id uuid,
        created_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX ON schedules (tenant, seq);

      CREATE TABLE schedule_ticks (
        schedule_id uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
        seq bigint GENERATED ALWAYS AS IDENTITY,
        tenant text NOT NULL,
        due_at timestamptz,
        at timestamptz NOT NULL DEFAULT now(),
        outcome text NOT NULL,
        run_id uuid,
        PRIMARY KEY (schedule_id, seq)
      );
      CREATE UNIQUE INDEX ON schedule_ticks (schedule_id, due_at);
    `);

    for (const table of ['metadata', 'metadata_terms', 'schedules', 'schedule_ticks']) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
        GRANT SELECT, INSERT, UPDATE, DELETE ON ${table} TO bx_app;
      `);
    }
  }

  down = refuseToGoBack;
}
