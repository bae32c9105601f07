import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';

/** What all proxies must agree on about a connector. None of it is business data. */
export class ConnectorState1798156800007 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE connector_states (
        tenant text NOT NULL,
        name text NOT NULL,
        -- As a proxy last published it. Null once it has left the config; its switch is kept.
        listing json,
        disabled_at timestamptz,
        disabled_by text,
        disabled_reason text,
        paused_until timestamptz,
        requests bigint NOT NULL DEFAULT 0,
        PRIMARY KEY (tenant, name)
      );

      -- The latest requests of a connector that has limits, and any that still hold a place.
      CREATE TABLE connector_requests (
        tenant text NOT NULL,
        connector text NOT NULL,
        number bigint NOT NULL,
        started_at timestamptz NOT NULL,
        held_until timestamptz,
        PRIMARY KEY (tenant, connector, number)
      );
      CREATE INDEX ON connector_requests (tenant, connector) WHERE held_until IS NOT NULL;

      -- The id is a keyed hash of the refresh token in the config. Each change adds to the version.
      CREATE TABLE connector_tokens (
        tenant text NOT NULL,
        id text NOT NULL,
        version integer NOT NULL,
        sealed bytea,
        sealed_under integer NOT NULL DEFAULT 0,
        leased_until timestamptz,
        PRIMARY KEY (tenant, id)
      );

      CREATE FUNCTION is_off(state connector_states) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
        SELECT state.disabled_at IS NOT NULL OR coalesce(state.listing ->> 'status' = 'disabled', false)
      $$;

      -- A limit of N per window holds if the Nth request before this one is a window old.
      CREATE FUNCTION take_turn(
        of_tenant text, of_name text, counts integer[], windows_ms integer[], cap integer, lease_ms integer,
        OUT verdict text, OUT wait_ms integer, OUT turn bigint
      ) LANGUAGE plpgsql AS $$
      DECLARE
        state connector_states;
        is_limited boolean := cardinality(counts) > 0 OR cap IS NOT NULL;
        moment timestamptz;
        free_at timestamptz;
      BEGIN
        IF is_limited THEN
          -- A count that a crash of Postgres loses is not worth a wait for the disk.
          PERFORM set_config('synchronous_commit', 'off', true);
          INSERT INTO connector_states (tenant, name) VALUES (of_tenant, of_name) ON CONFLICT DO NOTHING;
          SELECT * INTO state FROM connector_states WHERE tenant = of_tenant AND name = of_name FOR UPDATE;
        ELSE
          SELECT * INTO state FROM connector_states WHERE tenant = of_tenant AND name = of_name;
        END IF;
        moment := clock_timestamp();
        wait_ms := 0;
        turn := 0;

        IF is_off(state) THEN verdict := 'off'; RETURN; END IF;
        IF state.paused_until > moment THEN
          verdict := 'paused';
          wait_ms := ceil(1000 * extract(epoch FROM state.paused_until - moment));
          RETURN;
        END IF;
        IF NOT is_limited THEN verdict := 'go'; RETURN; END IF;

        SELECT max((
          SELECT started_at + window_ms * interval '1 ms' FROM connector_requests
          WHERE tenant = of_tenant AND connector = of_name AND number = state.requests + 1 - allowed
        )) INTO free_at FROM unnest(counts, windows_ms) AS limits (allowed, window_ms);
        IF free_at > moment THEN
          verdict := 'rate';
          wait_ms := ceil(1000 * extract(epoch FROM free_at - moment));
          RETURN;
        END IF;
        IF cap <= (
          SELECT count(*) FROM connector_requests
          WHERE tenant = of_tenant AND connector = of_name AND held_until > moment
        ) THEN verdict := 'full'; RETURN; END IF;

        verdict := 'go';
        turn := state.requests + 1;
        UPDATE connector_states SET requests = turn WHERE tenant = of_tenant AND name = of_name;
        DELETE FROM connector_requests
        WHERE tenant = of_tenant AND connector = of_name AND coalesce(held_until < moment, true)
          AND number <= turn - (SELECT coalesce(max(allowed), 0) FROM unnest(counts) AS allowed);
        INSERT INTO connector_requests VALUES (
          of_tenant, of_name, turn, moment,
          CASE WHEN cap IS NOT NULL THEN moment + lease_ms * interval '1 ms' END
        );
      END $$;
    `);

    for (const table of ['connector_states', 'connector_requests', 'connector_tokens']) {
      await runner.query(`
        ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own_tenant ON ${table} USING (tenant = current_setting('bx.tenant', true));
        GRANT SELECT, INSERT, UPDATE, DELETE ON ${table} TO bx_app;
      `);
    }
  }

  down = refuseToGoBack;
}
