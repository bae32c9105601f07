import { Any, revealed, SEALED, type Sql } from '@bx/runtime';
import { type CallRow, COLUMNS } from './call-row.js';
import { CallEntity } from './call.entity.js';
import type { Clock } from './history.js';

export type { CallRow, NewCall, Attempt } from './call-row.js';
export type { CallState } from './call.entity.js';
export { claimForUndo } from './statements/claim-for-undo.js';
export { finish } from './statements/finish-call.js';
export { insert } from './statements/insert-calls.js';
export { startSend } from './statements/start-send.js';
export { undoSend } from './statements/undo-send.js';

export async function get(sql: Sql, id: string): Promise<CallRow> {
  const [row] = await sql.query<CallRow>(
    `SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  if (!row) throw new Error(`The journal has no call ${id}`);
  return row;
}

/** A call, then the writes that belong to it if it is a batch. */
export function listWithParts(sql: Sql, id: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND (id = $2 OR parent_id = $2) ORDER BY seq`,
    [sql.tenant, id],
  );
}

/** Makes the request that names one call decide these. */
export async function askTogether(sql: Sql, ids: string[], named = ids[0]): Promise<void> {
  await sql
    .repository(CallEntity)
    .update({ tenant: sql.tenant, id: Any(ids) }, { askedWith: named ?? null });
}

export async function strike(sql: Sql, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await sql.repository(CallEntity).update({ tenant: sql.tenant, id: Any(ids) }, { isStruck: true });
}

/** The writes that were struck out in a cell or in its run: all, or those `among` some. */
export function listStruck(
  sql: Sql,
  { cellId, runId }: { cellId: string; runId: string | null },
  among?: { ids: string[]; fingerprints: string[] },
): Promise<Pick<CallEntity, 'id' | 'fingerprint'>[]> {
  return sql.query(
    `SELECT k.id, ${revealed('k.fingerprint')} FROM cells c JOIN calls k ON k.cell_id = c.id
     WHERE c.tenant = $1 AND (c.id = $2 OR c.run_id = $3) AND k.is_struck
       AND ($4::uuid[] IS NULL OR k.id = ANY ($4) OR k.fingerprint = ANY ($5))`,
    [
      sql.tenant,
      cellId,
      runId,
      among?.ids,
      among?.fingerprints.map((hash) => sql.sealer.disguise(hash)),
    ],
  );
}

/** The call that an approval names and those that it decides too, each with its parts or its real write. */
export function listAsked(sql: Sql, id: string): Promise<CallRow[]> {
  return selectAsked(sql, id, COLUMNS);
}

export type CallStanding = Pick<
  CallRow,
  'id' | 'kind' | 'operation' | 'state' | 'planId' | 'isStruck'
>;

/** The same with nothing to open, for lists: a request may have thousands. */
export function listAskedBriefly(sql: Sql, id: string): Promise<CallStanding[]> {
  return selectAsked(sql, id, 'id, kind, operation, state, plan_id, is_struck');
}

function selectAsked<Row>(sql: Sql, id: string, columns: string): Promise<Row[]> {
  return sql.query<Row>(
    `WITH heads AS (SELECT array_agg(id) AS ids FROM calls WHERE id = $2 OR asked_with = $2)
     SELECT ${columns} FROM calls k
     WHERE tenant = $1
       AND (id = ANY ((SELECT ids FROM heads)::uuid[]) OR parent_id = ANY ((SELECT ids FROM heads)::uuid[])
         OR plan_id = ANY ((SELECT ids FROM heads)::uuid[]))
     ORDER BY seq`,
    [sql.tenant, id],
  );
}

/** Those that the cell has made, in the order in which they were entered. */
export function listOfCell(sql: Sql, cellId: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND cell_id = $2 AND kind <> 'planned' ORDER BY seq`,
    [sql.tenant, cellId],
  );
}

/** Its writes, and then those that were planned and that it has not made. */
export function listWrites(sql: Sql, cellId: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k
     WHERE tenant = $1 AND cell_id = $2 AND (kind = 'write' OR kind = 'planned' AND state <> 'done')
     ORDER BY kind = 'planned', seq`,
    [sql.tenant, cellId],
  );
}

/** The writes that dry runs have shown in a tree, in order. */
export function listDryWrites(
  sql: Sql,
  rootSessionId: string,
): Promise<(Pick<CallRow, 'id' | 'cellId' | 'sealedRequest'> & { runId: string | null })[]> {
  return sql.query(
    `SELECT k.id, k.cell_id, k.sealed_request, c.run_id
     FROM calls k JOIN cells c ON c.id = k.cell_id JOIN sessions s ON s.id = c.session_id
     WHERE k.tenant = $1 AND k.state = 'dry_run' AND (s.id = $2 OR s.root_id = $2) ORDER BY k.seq`,
    [sql.tenant, rootSessionId],
  );
}

/** Writes whose cell ended while their outcome was unknown, and about which nobody is being asked. */
export function listUnsettled(
  sql: Sql,
): Promise<Pick<CallRow, 'id' | 'cellId' | 'operation' | 'sends'>[]> {
  // Nothing is opened here, so that one damaged row does not hide the others.
  return sql.query(
    `SELECT k.id, k.cell_id, k.operation, k.sends FROM calls k JOIN cells c ON c.id = k.cell_id
     WHERE k.tenant = $1 AND k.state = 'sending' AND c.ended_at IS NOT NULL
       AND NOT EXISTS (
         SELECT FROM approvals
         WHERE call_id = k.id AND kind = 'in_doubt' AND sends = k.sends AND status = 'pending'
       )`,
    [sql.tenant],
  );
}

/** The clock as far as the cell's calls have reported it. */
export async function latestClock(sql: Sql, cellId: string): Promise<Clock | undefined> {
  const [row] = await sql.query<{ clock: Clock }>(
    `SELECT ${SEALED.callClock.of()} FROM calls
     WHERE tenant = $1 AND cell_id = $2 AND sealed_clock IS NOT NULL
     ORDER BY clock_readings DESC LIMIT 1`,
    [sql.tenant, cellId],
  );
  return row?.clock;
}

/** Of those of these calls that have an outcome. */
export function sealedOutcomes(
  sql: Sql,
  ids: string[],
): Promise<{ id: string; sealedOutcome: Buffer }[]> {
  return sql.query(
    `SELECT id, sealed_outcome FROM calls
     WHERE tenant = $1 AND id = ANY ($2) AND sealed_outcome IS NOT NULL`,
    [sql.tenant, ids],
  );
}

export async function sealedOutcome(sql: Sql, id: string): Promise<Buffer | undefined> {
  const [row] = await sql.query<{ sealedOutcome: Buffer | null }>(
    'SELECT sealed_outcome FROM calls WHERE tenant = $1 AND id = $2',
    [sql.tenant, id],
  );
  return row?.sealedOutcome ?? undefined;
}
