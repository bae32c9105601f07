import { binaryArray, type Sql } from '@bx/runtime';
import { type Attempt, columnsOf, type NewCall } from '../call-row.js';
import { IDENTITY_VERSION, WITH_LIVE_KEY } from '../live-key.js';
import { LIVE_OWNER } from '../workers.js';

/** A read's row in the journal, on its way into the same commit as its audit record. */
export type FinishedRead = Attempt &
  Pick<NewCall, 'id' | 'operation' | 'matchKey' | 'occurrence' | 'clock' | 'recordKey'> & {
    sealedOutcome: Buffer;
    /** Of the identity under which it was made. */
    version: string;
  };

/**
 * Clauses for a WITH, with parameters from $5 on. `outdated` has the reads whose identity has changed.
 * If there is none, `journalled` does what `calls.insert` does, and has the ids that it stored. A cell
 * that is locked is left out, so that it cannot hold up a tenant's audit log.
 */
export const CLAUSES = `
  reads AS (
    SELECT * FROM ROWS FROM (
      json_to_recordset($5) AS ("cellId" uuid, attempt integer, id uuid, operation text, version text,
        "matchKey" text, occurrence integer, readings bigint, clock text, "recordKey" text),
      unnest($6::bytea[])
    ) AS r ("cellId", attempt, id, operation, version, "matchKey", occurrence, readings, clock,
      "recordKey", sealed)
  ), outdated AS (
    SELECT id FROM reads r WHERE version <> (
      SELECT ${IDENTITY_VERSION} FROM cells c JOIN sessions s ON s.id = c.session_id ${WITH_LIVE_KEY}
      WHERE c.id = r."cellId")
  ), journalled AS (
    INSERT INTO calls (tenant, cell_id, id, operation, match_key, occurrence, kind, state,
      clock_readings, sealed_clock, record_key, sealed_outcome, finished_at)
    SELECT held.tenant, r."cellId", r.id, r.operation, r."matchKey", r.occurrence, 'read', 'done',
      r.readings, decode(r.clock, 'base64'), r."recordKey", r.sealed, clock_timestamp()
    FROM reads r, LATERAL (
      SELECT c.tenant FROM cells c JOIN sessions s ON s.id = c.session_id
      WHERE c.id = r."cellId" AND c.attempts = r.attempt AND c.status = 'running'
        AND c.fence = s.fence AND ${LIVE_OWNER} IS NOT NULL FOR SHARE OF c SKIP LOCKED
    ) held
    WHERE NOT EXISTS (SELECT FROM outdated)
    ON CONFLICT DO NOTHING RETURNING id
  )`;

export function valuesOf(sql: Sql, reads: FinishedRead[]): [string, Buffer] {
  const rows = reads.map((read) => columnsOf(sql, read));
  return [JSON.stringify(rows), binaryArray(reads.map(({ sealedOutcome }) => sealedOutcome))];
}
