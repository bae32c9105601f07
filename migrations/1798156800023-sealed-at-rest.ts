import { BxError } from '@bx/contract';
import { type Keyring, newLastingSecret, openLastingSecret } from '@bx/runtime';
import type { MigrationInterface, QueryRunner } from 'typeorm';
import { refuseToGoBack } from './forward-only.js';
import { checkKey } from './sealed-at-rest/check-key.js';
import { TABLES } from './sealed-at-rest/conversions.js';
import { convertRows, type Keys } from './sealed-at-rest/convert-rows.js';

/** A volatile default has the table rewritten, so that none of its files keeps the plain rows. */
const REWRITE = 'ADD rewritten float8 DEFAULT random()';

/**
 * Encrypts every column that can hold a business value. Columns and the audit log's function get new
 * names, so that a process of an earlier version fails, and stores nothing plain.
 */
export class SealedAtRest1798156800023 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    const names = TABLES.map(({ name }) => name);
    await runner.query(`
      SET LOCAL statement_timeout = 0;
      LOCK ${names.join(', ')};

      CREATE TABLE lasting_secret (
        tenant text PRIMARY KEY DEFAULT '' CHECK (tenant = ''),
        sealed_secret bytea NOT NULL
      );
      ALTER TABLE lasting_secret ENABLE ROW LEVEL SECURITY;
      CREATE POLICY own_tenant ON lasting_secret USING (tenant = current_setting('bx.tenant', true));
      GRANT SELECT, INSERT ON lasting_secret TO bx_app;
    `);
    const anyRow = names.map((name) => `EXISTS (SELECT FROM ${name})`).join(' OR ');
    const found = (await runner.query(`SELECT WHERE ${anyRow}`)) as unknown[];
    const keys = found.length > 0 ? await makeKeys(runner) : undefined;

    for (const table of TABLES) {
      const { name, before, after } = table;
      if (before.length > 0) await runner.query(`ALTER TABLE ${name} ${before.join(', ')}`);
      if (keys) await convertRows(runner, table, keys);
      await runner.query(`
        ALTER TABLE ${name} ${[...after, REWRITE].join(', ')};
        ALTER TABLE ${name} DROP rewritten;
        ANALYZE ${name};
      `);
    }
    await runner.query('GRANT UPDATE (request_hash) ON idempotency_keys TO bx_app');
    await replaceAppend(runner);
  }

  down = refuseToGoBack;
}

async function makeKeys(runner: QueryRunner): Promise<Keys> {
  const { keyring } = runner.data as { keyring?: Keyring };
  if (!keyring) {
    const message =
      'It encrypts the stored data, so give `bx migrate` the BX_SECRET_KEY and BX_OTHER_SECRET_KEYS that the roles have.';
    throw new BxError('invalid_config', message);
  }
  await checkKey(runner, keyring);
  const secret = newLastingSecret(keyring);
  await runner.query('INSERT INTO lasting_secret (sealed_secret) VALUES ($1)', [secret]);
  return { keyring, lasting: openLastingSecret(keyring, secret) };
}

/** The chain is the same. Only the payloads beside it are stored differently. */
function replaceAppend(runner: QueryRunner): Promise<unknown> {
  return runner.query(`
    DROP FUNCTION append_audit;
    CREATE FUNCTION append_sealed_audit(headers json, digests bytea[], sizes integer[], bodies bytea[])
    RETURNS void LANGUAGE plpgsql AS $$
    DECLARE
      chain text := current_setting('bx.tenant');
      last_seq bigint;
      last_hash bytea;
      hashes bytea[];
    BEGIN
      PERFORM pg_advisory_xact_lock(hashtextextended('bx audit ' || chain, 0));
      SELECT seq, hash INTO last_seq, last_hash
        FROM audit_records WHERE tenant = chain ORDER BY seq DESC LIMIT 1;
      last_seq := coalesce(last_seq, 0);

      FOR place IN 1 .. cardinality(digests) LOOP
        last_hash := sha256(coalesce(last_hash, '') || int8send(last_seq + place) || digests[place]);
        hashes[place] := last_hash;
      END LOOP;

      INSERT INTO audit_records (tenant, seq, format, at, kind, subject, agent, session_id, run_id,
        cell_id, call_id, operation, outcome, detail, payload_hash, hash)
      SELECT tenant, last_seq + ordinality, format, at, kind, subject, agent, session_id, run_id,
        cell_id, call_id, operation, outcome, detail, payload_hash, hashes[ordinality]
      FROM json_populate_recordset(NULL::audit_records, headers) WITH ORDINALITY;

      INSERT INTO audit_payloads (tenant, seq, bytes, sealed_body)
      SELECT chain, last_seq + place, sizes[place], bodies[place]
      FROM generate_series(1, cardinality(digests)) AS place;
    END $$;
  `);
}
