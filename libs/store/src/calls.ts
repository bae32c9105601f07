import type { Change } from '@bx/api';
import type { Sql } from './database.js';
import type { Clock } from './history.js';
import { LIVE_OWNER } from './workers.js';

/** A write goes from `pending` through `sending` to its end. Other calls end as `done`. */
export type CallState = Change['status'] | 'done';

export interface CallRow {
  id: string;
  cellId: string;
  parentId: string | null;
  /** The call whose approval decides this one: itself, or the first that waited with it. */
  askedWith: string | null;
  operation: string;
  matchKey: string;
  occurrence: number;
  kind: 'read' | 'write' | 'changes' | 'task';
  state: CallState;
  /** A hash of the write's operation and path, without its body. */
  target: string | null;
  sends: number;
  firstSentAt: Date | null;
  /** The earlier write that answered this one. */
  repeatsId: string | null;
  sealedRequest: Buffer | null;
  /** Its place among the cell's calls in the order in which they finished. */
  finishedAtMicros: number | null;
}

export type NewCall = Pick<
  CallRow,
  'id' | 'operation' | 'matchKey' | 'occurrence' | 'kind' | 'state'
> &
  Partial<Pick<CallRow, 'parentId' | 'target' | 'repeatsId' | 'sealedRequest'>> & {
    clock?: Clock;
    sealedOutcome?: Buffer;
  };

/** One attempt at running a cell. A worker that has lost the session holds a stale one. */
export interface Attempt {
  cellId: string;
  attempt: number;
}

const COLUMNS = `k.id, k.cell_id, k.parent_id, k.asked_with, k.operation, k.match_key, k.occurrence, k.kind,
  k.state, k.target, k.sends, k.first_sent_at, k.repeats_id, k.sealed_request,
  (extract(epoch FROM k.finished_at) * 1e6)::bigint AS finished_at_micros`;

/** The lock makes a takeover wait for this statement, so the next attempt sees what it wrote. */
const CURRENT_ATTEMPT = `SELECT FROM cells c JOIN sessions s ON s.id = c.session_id
  WHERE c.tenant = $1 AND c.id = $2 AND c.attempts = $3 AND c.status = 'running'
    AND c.fence = s.fence AND ${LIVE_OWNER} IS NOT NULL FOR SHARE OF c`;

/** False if the attempt is no longer the cell's current one. */
export async function insert(
  sql: Sql,
  { cellId, attempt }: Attempt,
  call: NewCall,
): Promise<boolean> {
  const rows = await sql.query(
    `INSERT INTO calls (tenant, cell_id, id, parent_id, operation, match_key, occurrence, kind,
       state, target, repeats_id, clock, sealed_request, sealed_outcome, finished_at)
     SELECT $1, $2, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15,
       CASE WHEN $15::bytea IS NOT NULL THEN clock_timestamp() END
     WHERE EXISTS (${CURRENT_ATTEMPT}) RETURNING id`,
    [
      ...[sql.tenant, cellId, attempt, call.id, call.parentId, call.operation, call.matchKey],
      ...[call.occurrence, call.kind, call.state, call.target, call.repeatsId],
      ...[call.clock && JSON.stringify(call.clock), call.sealedRequest, call.sealedOutcome],
    ],
  );
  return rows.length > 0;
}

/** The right to send a write once more. Of several who saw the same `sends`, one gets it. */
export async function startSend(
  sql: Sql,
  { cellId, attempt }: Attempt,
  call: CallRow,
): Promise<CallRow | undefined> {
  const [row] = await sql.query<CallRow>(
    `UPDATE calls k
     SET state = 'sending', sends = sends + 1, first_sent_at = coalesce(first_sent_at, now())
     WHERE id = $4 AND sends = $5 AND state IN ('pending', 'sending') AND EXISTS (${CURRENT_ATTEMPT})
     RETURNING ${COLUMNS}`,
    [sql.tenant, cellId, attempt, call.id, call.sends],
  );
  return row;
}

/** The first outcome stands. False if the call already had one, or was sent again meanwhile. */
export async function finish(
  sql: Sql,
  { id, sends }: Pick<CallRow, 'id' | 'sends'>,
  state: CallState,
  sealedOutcome: Buffer,
): Promise<boolean> {
  const rows = await sql.query(
    `WITH answered AS (
       UPDATE approvals SET status = 'void'
       WHERE call_id = $2 AND status = 'pending' AND (sends = $3 OR $4 = 'applied')
     )
     UPDATE calls SET state = $4, sealed_outcome = $5, finished_at = clock_timestamp()
     WHERE tenant = $1 AND id = $2 AND state IN ('pending', 'sending')
       AND (sends = $3 OR $4 = 'applied')
     RETURNING id`,
    [sql.tenant, id, sends, state, sealedOutcome],
  );
  return rows.length > 0;
}

export async function get(sql: Sql, id: string): Promise<CallRow> {
  const [row] = await sql.query<CallRow>(
    `SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  if (!row) throw new Error(`The journal has no call ${id}`);
  return row;
}

/** A call, then the writes that belong to it if it is a change set. */
export function listWithParts(sql: Sql, id: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND (id = $2 OR parent_id = $2) ORDER BY seq`,
    [sql.tenant, id],
  );
}

export function listByIds(sql: Sql, ids: string[]): Promise<CallRow[]> {
  return sql.query(`SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND id = ANY ($2)`, [
    sql.tenant,
    ids,
  ]);
}

export async function askTogether(sql: Sql, ids: string[]): Promise<void> {
  await sql.query('UPDATE calls SET asked_with = $3 WHERE tenant = $1 AND id = ANY ($2)', [
    sql.tenant,
    ids,
    ids[0],
  ]);
}

/** The call that an approval names, then its parts or the writes that waited with it. */
export function listAsked(sql: Sql, id: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k
     WHERE tenant = $1 AND (id = $2 OR parent_id = $2 OR asked_with = $2) ORDER BY seq`,
    [sql.tenant, id],
  );
}

export async function dropPendingParts(sql: Sql, id: string): Promise<void> {
  await sql.query(
    `UPDATE calls SET state = 'not_sent' WHERE tenant = $1 AND parent_id = $2 AND state = 'pending'`,
    [sql.tenant, id],
  );
}

/** In the order in which they were entered. */
export function listOfCell(sql: Sql, cellId: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND cell_id = $2 ORDER BY seq`,
    [sql.tenant, cellId],
  );
}

export function listWrites(sql: Sql, cellId: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND cell_id = $2 AND kind = 'write' ORDER BY seq`,
    [sql.tenant, cellId],
  );
}

export interface UnrepairedWrite extends CallRow {
  /** Its record has been written since, so the same write again may be meant as an undo. */
  superseded: boolean;
}

/** Writes sent by a run's failed cells, less those that a successful repair or this cell reused. */
export function listUnrepaired(
  sql: Sql,
  runId: string,
  cellId: string,
): Promise<UnrepairedWrite[]> {
  return sql.query(
    `SELECT ${COLUMNS}, EXISTS (
         SELECT FROM calls later JOIN cells maker ON maker.id = later.cell_id
         WHERE maker.run_id = $2 AND later.target = k.target AND later.seq > k.seq
           AND later.state = 'applied' AND later.match_key <> k.match_key
           AND (maker.id <> c.id OR EXISTS (
             SELECT FROM cells WHERE run_id = $2 AND number > c.number AND status = 'succeeded'
           ))
       ) AS superseded
     FROM calls k JOIN cells c ON c.id = k.cell_id
     WHERE c.tenant = $1 AND c.run_id = $2 AND c.status = 'failed'
       AND k.kind = 'write' AND k.state IN ('applied', 'sending')
       AND k.id NOT IN (
         SELECT repeats_id FROM calls r JOIN cells repair ON repair.id = r.cell_id
         WHERE repair.run_id = $2 AND repeats_id IS NOT NULL
           AND (repair.status = 'succeeded' OR repair.id = $3)
       )
     ORDER BY k.seq`,
    [sql.tenant, runId, cellId],
  );
}

/** Writes whose cell ended while their outcome was unknown, and about which nobody was asked. */
export function listUnsettled(sql: Sql): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k JOIN cells c ON c.id = k.cell_id
     WHERE k.tenant = $1 AND k.state = 'sending' AND c.ended_at IS NOT NULL
       AND NOT EXISTS (
         SELECT FROM approvals WHERE call_id = k.id AND kind = 'in_doubt' AND sends = k.sends
       )`,
    [sql.tenant],
  );
}

/** The clock as far as the cell's calls have reported it. */
export async function latestClock(sql: Sql, cellId: string): Promise<Clock | undefined> {
  const [row] = await sql.query<{ clock: Clock }>(
    `SELECT clock FROM calls WHERE tenant = $1 AND cell_id = $2 AND clock IS NOT NULL
     ORDER BY (clock ->> 'readings')::bigint DESC LIMIT 1`,
    [sql.tenant, cellId],
  );
  return row?.clock;
}

export async function sealedOutcome(sql: Sql, id: string): Promise<Buffer | undefined> {
  const [row] = await sql.query<{ sealedOutcome: Buffer | null }>(
    'SELECT sealed_outcome FROM calls WHERE tenant = $1 AND id = $2',
    [sql.tenant, id],
  );
  return row?.sealedOutcome ?? undefined;
}

export async function insertChunk(
  sql: Sql,
  { cellId, callId, place }: { cellId: string; callId: string; place: number },
  sealed: Buffer,
): Promise<void> {
  await sql.query('INSERT INTO call_chunks VALUES ($1, $2, $3, $4, $5)', [
    sql.tenant,
    cellId,
    callId,
    place,
    sealed,
  ]);
}

/** Empty if the chunk is missing, which then fails to open. */
export async function sealedChunk(sql: Sql, callId: string, place: number): Promise<Buffer> {
  const [row] = await sql.query<{ sealedRows: Buffer }>(
    'SELECT sealed_rows FROM call_chunks WHERE tenant = $1 AND call_id = $2 AND place = $3',
    [sql.tenant, callId, place],
  );
  return row?.sealedRows ?? Buffer.alloc(0);
}
