import { binaryArray, type Sql } from '@bx/runtime';
import { type Attempt, columnsOf, CURRENT_ATTEMPT, type NewCall } from '../call-row.js';

const ROWS_PER_INSERT = 500;

/** Enters calls in this order. False if the attempt is no longer the cell's current one. */
export async function insert(
  sql: Sql,
  { cellId, attempt }: Attempt,
  entries: NewCall[],
): Promise<boolean> {
  for (let start = 0; start < entries.length; start += ROWS_PER_INSERT) {
    const some = entries.slice(start, start + ROWS_PER_INSERT);
    const rows = await sql.query(
      `INSERT INTO calls (tenant, cell_id, id, parent_id, operation, match_key, occurrence, kind,
         state, target, repeats_id, record_key, fingerprint, outline, is_again, clock_readings,
         sealed_clock, sealed_request, sealed_outcome, finished_at)
       SELECT $1, $2, id, "parentId", operation, "matchKey", occurrence, kind, state, target,
         "repeatsId", "recordKey", fingerprint, outline, "isAgain" IS TRUE, readings, decode(clock, 'base64'),
         nullif(request, ''), nullif(outcome, ''), CASE WHEN outcome <> '' THEN clock_timestamp() END
       FROM ROWS FROM (
         json_to_recordset($4) AS (id uuid, "parentId" uuid, operation text, "matchKey" text,
           occurrence integer, kind text, state text, target text, "repeatsId" uuid,
           "recordKey" text, fingerprint text, outline text, "isAgain" boolean,
           readings bigint, clock text),
         unnest($5::bytea[]), unnest($6::bytea[])
       ) WITH ORDINALITY AS entry (id, "parentId", operation, "matchKey", occurrence, kind, state,
         target, "repeatsId", "recordKey", fingerprint, outline, "isAgain", readings, clock,
         request, outcome, place)
       WHERE EXISTS (${CURRENT_ATTEMPT}) ORDER BY place RETURNING id`,
      [
        ...[sql.tenant, cellId, attempt],
        JSON.stringify(some.map((entry) => columnsOf(sql, entry))),
        binaryArray(some.map(({ sealedRequest }) => sealedRequest ?? Buffer.alloc(0))),
        binaryArray(some.map(({ sealedOutcome }) => sealedOutcome ?? Buffer.alloc(0))),
      ],
    );
    if (rows.length === 0) return false;
  }
  return true;
}
