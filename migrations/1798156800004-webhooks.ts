import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Triggers fill the outbox, so an event and its messages commit together, whichever role acts. */
export class Webhooks1798156800004 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Who listens. The id is a hash of the address, which may itself hold a secret.
      CREATE TABLE webhook_receivers (
        tenant text NOT NULL,
        id text NOT NULL,
        events text[] NOT NULL,
        PRIMARY KEY (tenant, id)
      );

      CREATE TABLE webhook_outbox (
        id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
        tenant text NOT NULL,
        receiver_id text NOT NULL,
        type text NOT NULL,
        data json NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        attempts integer NOT NULL DEFAULT 0,
        due_at timestamptz NOT NULL DEFAULT now(),
        FOREIGN KEY (tenant, receiver_id) REFERENCES webhook_receivers ON DELETE CASCADE
      );
      CREATE INDEX ON webhook_outbox (tenant, receiver_id, due_at);

      -- The lock skips a receiver that is being removed, where the foreign key would fail the event.
      CREATE FUNCTION announce(of_tenant text, event text, data json) RETURNS void LANGUAGE sql AS $$
        INSERT INTO webhook_outbox (tenant, receiver_id, type, data)
        SELECT tenant, id, event, json_strip_nulls(data) FROM webhook_receivers
        WHERE tenant = of_tenant AND event = ANY (events) FOR KEY SHARE
      $$;

      CREATE FUNCTION announce_approval() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM announce(NEW.tenant, 'approval.needed', json_build_object(
          'approvalId', NEW.id, 'kind', NEW.kind, 'sessionId', session_id, 'runId', run_id, 'cellId', id
        )) FROM cells WHERE id = NEW.cell_id;
        RETURN NULL;
      END $$;
      CREATE TRIGGER announce AFTER INSERT ON approvals
        FOR EACH ROW EXECUTE FUNCTION announce_approval();

      CREATE FUNCTION announce_run_end() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM announce(NEW.tenant, 'run.ended', json_build_object(
          'runId', NEW.id, 'sessionId', NEW.session_id, 'status', NEW.status
        ));
        RETURN NULL;
      END $$;
      CREATE TRIGGER announce AFTER UPDATE OF ended_at ON runs
        FOR EACH ROW WHEN (OLD.ended_at IS NULL AND NEW.ended_at IS NOT NULL)
        EXECUTE FUNCTION announce_run_end();
    `);

    for (const table of ['webhook_receivers', 'webhook_outbox']) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
        GRANT SELECT, INSERT, UPDATE, DELETE ON ${table} TO bx_app;
      `);
    }
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward. Restore a backup instead.'));
  }
}
