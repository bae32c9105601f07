import { emptyResult, type RecordedDecision } from '@bx/contract';
import { runLog, runs } from '@bx/journal';
import { SEALED, type Sql } from '@bx/runtime';
import { type ErasureRow, LEAVES_NO_WORK } from '../tables/erasures.js';

const NOTICE = 'The content was erased.';

const OF_SESSION = 'tenant = $1 AND session_id = $2';
const ALL_CELLS = `SELECT id FROM cells WHERE ${OF_SESSION}`;
const ERASED_CELLS = `${ALL_CELLS} AND created_at >= $3`;
const ERASED_RUNS = `SELECT id FROM runs WHERE ${OF_SESSION} AND created_at >= $3`;

/**
 * Removes a session's business data from every table outside the audit log. Ids, names, times and
 * statuses stay. Hashes go as well, since whoever has the key could check a guess against them.
 * A new table or column that holds such data must be added here.
 */
export async function scrubSession(sql: Sql, { sessionId, since }: ErasureRow): Promise<void> {
  await removeState(sql, [sql.tenant, sessionId]);

  const scope = [sql.tenant, sessionId, since];
  await scrubCells(sql, scope);
  await scrubComments(sql, scope);
  await scrubRuns(sql, scope);
  await sql.query(
    `DELETE FROM metadata WHERE tenant = $1 AND owner_id = $2 AND ${LEAVES_NO_WORK}`,
    scope,
  );
  await sql.query(
    `UPDATE idempotency_keys SET request_hash = ''
     WHERE tenant = $1 AND resource_id IN (${ERASED_CELLS} UNION ALL ${ERASED_RUNS})`,
    scope,
  );
}

async function removeState(sql: Sql, session: string[]): Promise<void> {
  await sql.query(`DELETE FROM snapshots WHERE ${OF_SESSION}`, session);
  await sql.query(`DELETE FROM snapshot_chunks WHERE ${OF_SESSION}`, session);
  const batches = `vault_batches WHERE ${OF_SESSION}`;
  await sql.query(
    `DELETE FROM vault_tokens WHERE batch_id IN (SELECT id FROM ${batches})`,
    session,
  );
  await sql.query(`DELETE FROM ${batches}`, session);
  await sql.query(`DELETE FROM files WHERE ${OF_SESSION}`, session);
  await sql.query(`DELETE FROM input_requests WHERE cell_id IN (${ALL_CELLS})`, session);
  await sql.query(
    `DELETE FROM planted_values
     WHERE call_id IN (SELECT id FROM calls WHERE cell_id IN (${ALL_CELLS}))`,
    session,
  );
  await sql.query(`DELETE FROM call_chunks WHERE cell_id IN (${ALL_CELLS})`, session);
  await sql.query(
    `UPDATE calls
     SET sealed_request = NULL, sealed_outcome = NULL, sealed_clock = NULL, target = NULL,
       match_key = NULL, record_key = NULL, fingerprint = NULL, outline = NULL, sealed_print = NULL
     WHERE cell_id IN (${ALL_CELLS})`,
    session,
  );
}

async function scrubCells(sql: Sql, scope: string[]): Promise<void> {
  const result = { ...emptyResult(), notices: [NOTICE] };
  const failure = { ...result, error: { code: 'erased', message: NOTICE } };
  await sql.query(`DELETE FROM artifacts WHERE cell_id IN (${ERASED_CELLS})`, scope);
  const cells = await sql.query<{ id: string; status: string }>(
    `SELECT id, status FROM cells WHERE id IN (${ERASED_CELLS})`,
    scope,
  );
  await sql.query(
    `UPDATE cells c SET sealed_code = blank.code, sealed_result = blank.result, sealed_clock = NULL,
       sealed_output_digest = NULL
     FROM unnest($1::uuid[], $2::bytea[], $3::bytea[]) AS blank (id, code, result) WHERE c.id = blank.id`,
    [
      cells.map(({ id }) => id),
      cells.map(({ id }) => SEALED.code.seal(sql, id, '')),
      cells.map(({ id, status }) =>
        SEALED.result.seal(sql, id, status === 'succeeded' ? result : failure),
      ),
    ],
  );
}

async function scrubComments(sql: Sql, scope: string[]): Promise<void> {
  const approvals = await sql.query<{ id: string; decisions: RecordedDecision[] }>(
    `SELECT id, ${SEALED.decisions.of()} FROM approvals WHERE cell_id IN (${ERASED_CELLS})`,
    scope,
  );
  for (const { id, decisions } of approvals) {
    await sql.query(
      'UPDATE approvals SET sealed_decisions = $2, sealed_output = NULL WHERE id = $1',
      [
        id,
        SEALED.decisions.seal(
          sql,
          id,
          decisions.map((decision) => ({ ...decision, comment: undefined })),
        ),
      ],
    );
  }
}

async function scrubRuns(sql: Sql, scope: string[]): Promise<void> {
  await sql.query(`DELETE FROM turns WHERE ${OF_SESSION} AND run_id IN (${ERASED_RUNS})`, scope);
  await sql.query(`DELETE FROM run_events WHERE run_id IN (${ERASED_RUNS})`, scope);

  for (const { id } of await sql.query<{ id: string }>(ERASED_RUNS, scope)) {
    const run = await runs.find(sql, id);
    if (!run) continue;
    const summary = runs.present(await runs.scrub(sql, run, NOTICE));
    // Whoever follows the run's events waits for this one.
    await runLog.appendEvent(sql, id, { type: 'run.finished', run: summary });
  }
}
