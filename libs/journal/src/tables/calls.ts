import type { Change } from '@bx/contract';
import { binaryArray, revealed, SEALED, type Sql } from '@bx/runtime';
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
  /** `changes` heads a batch: a change set or a `.map`, whose writes are its parts. */
  kind: 'read' | 'write' | 'changes' | 'task' | 'planned';
  state: CallState;
  /** A hash of the write's operation and path, without its body. */
  target: string | null;
  sends: number;
  firstSentAt: Date | null;
  /** The earlier write that answered this one. */
  repeatsId: string | null;
  /** The planned write that this one makes. */
  planId: string | null;
  sealedRequest: Buffer | null;
  /** Its place among the cell's calls in the order in which they finished. */
  finishedAtMicros: number | null;
}

export type NewCall = Pick<
  CallRow,
  'id' | 'operation' | 'matchKey' | 'occurrence' | 'kind' | 'state'
> &
  Partial<Pick<CallRow, 'parentId' | 'target' | 'repeatsId' | 'sealedRequest'>> & {
    /** Equal for the tree's reads and writes of one record. */
    recordKey?: string;
    /** Equal for the tree's identical writes. */
    fingerprint?: string;
    /** Equal for those that differ only in the times that they hold. */
    outline?: string;
    isAgain?: boolean;
    clock?: Clock;
    sealedOutcome?: Buffer;
  };

/** One attempt at running a cell. A worker that has lost the session holds a stale one. */
export interface Attempt {
  cellId: string;
  attempt: number;
}

export const COLUMNS = `k.id, k.cell_id, k.parent_id, k.asked_with, k.operation, k.occurrence, k.kind,
  ${revealed('k.match_key')}, ${revealed('k.target')}, k.state, k.sends, k.first_sent_at,
  k.repeats_id, k.plan_id, k.sealed_request,
  (extract(epoch FROM k.finished_at) * 1e6)::bigint AS finished_at_micros`;

const ROWS_PER_INSERT = 500;

/** The lock makes a takeover wait for this statement, so the next attempt sees what it wrote. */
const CURRENT_ATTEMPT = `SELECT FROM cells c JOIN sessions s ON s.id = c.session_id
  WHERE c.tenant = $1 AND c.id = $2 AND c.attempts = $3 AND c.status = 'running'
    AND c.fence = s.fence AND ${LIVE_OWNER} IS NOT NULL FOR SHARE OF c`;

/**
 * A call as JSON for an insert, without its request and outcome. Its hashes are of values that can be
 * guessed, so they are stored disguised.
 */
export function columnsOf(sql: Sql, call: Pick<NewCall, 'id'> & Partial<NewCall>): object {
  const { sealedRequest, sealedOutcome, clock, ...columns } = call;
  for (const name of ['matchKey', 'target', 'recordKey', 'fingerprint', 'outline'] as const) {
    const hash = columns[name];
    if (hash) columns[name] = sql.sealer.disguise(hash);
  }
  const sealedClock = SEALED.callClock.seal(sql, call.id, clock);
  return { ...columns, readings: clock?.readings, clock: sealedClock?.toString('base64') };
}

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

/**
 * The right to send a write once more. Of several who saw the same `sends`, one gets it. `expected`
 * is what the write should leave of its record.
 */
export async function startSend(
  sql: Sql,
  { cellId, attempt }: Attempt,
  call: CallRow,
  expected?: { recordKey: string; sealedPrint: Buffer },
): Promise<CallRow | undefined> {
  const [row] = await sql.query<CallRow>(
    `UPDATE calls k
     SET state = 'sending', sends = sends + 1, first_sent_at = coalesce(first_sent_at, now()),
       record_key = coalesce($6, record_key), sealed_print = coalesce($7, sealed_print)
     WHERE id = $4 AND sends = $5 AND state IN ('pending', 'sending') AND EXISTS (${CURRENT_ATTEMPT})
     RETURNING ${COLUMNS}`,
    [
      ...[sql.tenant, cellId, attempt, call.id, call.sends],
      ...[expected && sql.sealer.disguise(expected.recordKey), expected?.sealedPrint],
    ],
  );
  return row;
}

/** Takes back a `startSend` whose request never left. `call` is the write as it was before that. */
export async function undoSend(
  sql: Sql,
  { cellId, attempt }: Attempt,
  call: CallRow,
): Promise<void> {
  await sql.query(
    `UPDATE calls SET state = $5, sends = $6, first_sent_at = $7
     WHERE id = $4 AND sends = $6 + 1 AND state = 'sending' AND EXISTS (${CURRENT_ATTEMPT})`,
    [sql.tenant, cellId, attempt, call.id, call.state, call.sends, call.firstSentAt],
  );
}

/**
 * The first outcome stands. False if the call already had one, or was sent again meanwhile. Its
 * unsent parts are dropped, and so are the requests for which nothing else waits.
 */
export async function finish(
  sql: Sql,
  { id, sends }: Pick<CallRow, 'id' | 'sends'>,
  state: CallState,
  sealedOutcome: Buffer,
): Promise<boolean> {
  const rows = await sql.query(
    `WITH finished AS (
       UPDATE calls SET state = $4, sealed_outcome = $5, finished_at = clock_timestamp()
       WHERE tenant = $1 AND id = $2 AND state IN ('pending', 'sending')
         AND (sends = $3 OR $4 = 'applied')
       RETURNING id, asked_with
     ), dropped AS (
       UPDATE calls SET state = 'not_sent'
       WHERE parent_id = (SELECT id FROM finished) AND state = 'pending'
     ), voided AS (
       UPDATE approvals a SET status = 'void' FROM finished
       WHERE a.call_id IN (finished.id, finished.asked_with) AND a.status = 'pending'
         AND CASE a.kind WHEN 'in_doubt' THEN a.call_id = $2 ELSE NOT EXISTS (
           SELECT FROM calls
           WHERE asked_with = a.call_id AND id <> $2 AND state IN ('pending', 'sending')
         ) END
     )
     SELECT FROM finished`,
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

/** A call, then the writes that belong to it if it is a batch. */
export function listWithParts(sql: Sql, id: string): Promise<CallRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM calls k WHERE tenant = $1 AND (id = $2 OR parent_id = $2) ORDER BY seq`,
    [sql.tenant, id],
  );
}

/** Makes the request that names one call decide these. */
export async function askTogether(sql: Sql, ids: string[], named = ids[0]): Promise<void> {
  await sql.query('UPDATE calls SET asked_with = $3 WHERE tenant = $1 AND id = ANY ($2)', [
    sql.tenant,
    ids,
    named,
  ]);
}

/** The call that an approval names and those that it decides too, each with its parts or its real write. */
export function listAsked(sql: Sql, id: string): Promise<CallRow[]> {
  return sql.query(
    `WITH heads AS (SELECT array_agg(id) AS ids FROM calls WHERE id = $2 OR asked_with = $2)
     SELECT ${COLUMNS} FROM calls k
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
