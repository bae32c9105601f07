import { type Attributes, hasEnded, type RunEvent } from '@bx/contract';
import type { Delegation } from '@bx/policy';
import { eachOf, Lease, SEALED, type Sql } from '@bx/runtime';
import { WAIT_IS_OVER } from './cell-row.js';
import { COLUMNS, type RunRow, WAITS } from './runs.js';
import { findPerson } from './statements/find-person.js';

export interface HeldRun extends RunRow {
  cancelRequested: boolean;
  /** What its key has now. */
  attributes: Attributes;
  person: Delegation['person'];
  /** The agents whose task it serves, from its parent's to the root's. */
  parentAgents: string[];
  traceparent: string | null;
}

/** An orchestrator's right to drive a run. Writes under a lease that has passed on do nothing. */
export interface Holder {
  runId: string;
  leaseId: string;
}

const lease = new Lease('runs', 'lease_until');
const HOLD = lease.holdFor(10_000);
/** Drivers look every second, and most looks need write nothing. */
const IS_DUE = lease.endsWithin(7500);
/** A tree's runs are numbered under its lock, so one whose turn has come never loses it. */
const HAS_ITS_TURN = `(tree_id IS NULL OR NOT EXISTS (
  SELECT FROM runs ahead
  WHERE ahead.tree_id = runs.tree_id AND ahead.depth = runs.depth AND ahead.seq < runs.seq
    AND ahead.ended_at IS NULL
  OFFSET runs.max_concurrent - 1))`;
const HAS_NEW_REQUESTS = `EXISTS (
  SELECT FROM input_requests WHERE root_run_id = runs.id AND status = 'pending' AND NOT is_announced)`;
const NEEDS_DRIVER = `ended_at IS NULL AND ${lease.isFree} AND (cancel_requested
  OR ${HAS_ITS_TURN} AND (NOT ${WAITS} OR ${WAIT_IS_OVER} OR ${HAS_NEW_REQUESTS}))`;

export function listUndriven(sql: Sql): Promise<{ id: string }[]> {
  return sql.query(`SELECT id FROM runs WHERE tenant = $1 AND ${NEEDS_DRIVER} LIMIT 1000`, [
    sql.tenant,
  ]);
}

export async function acquire(sql: Sql, { runId, leaseId }: Holder): Promise<HeldRun | undefined> {
  const [row] = await sql.query<Omit<HeldRun, 'attributes'> & { attributes: Buffer | null }>(
    `UPDATE runs SET status = 'running', lease_id = $3, ${HOLD}
     WHERE tenant = $1 AND id = $2 AND ${NEEDS_DRIVER}
     RETURNING ${COLUMNS}, cancel_requested, traceparent,
       (SELECT k.sealed_attributes FROM api_keys k WHERE k.id = runs.key_id) AS attributes,
       (SELECT s.parent_agents FROM sessions s WHERE s.id = runs.session_id) AS parent_agents`,
    [sql.tenant, runId, leaseId],
  );
  if (!row) return undefined;
  const { attributes: sealed } = row;
  const attributes: Attributes = sealed ? SEALED.attributes.open(sql, sql.tenant, sealed) : {};
  return { ...row, attributes, person: await findPerson(sql, row.onBehalfOf) };
}

export interface Standing {
  leaseId: string;
  cancelRequested: boolean;
}

/**
 * Leaves out the leases that are lost. A run that is locked is not waited for, which could deadlock
 * with a statement that cancels many. The next renewal is in good time.
 */
export function renew(sql: Sql, leases: Holder[]): Promise<Standing[]> {
  const isHeld = 'tenant = $1 AND id = wanted AND lease_id = ANY ($3) AND ended_at IS NULL';
  return sql.query(
    `WITH renewed AS (
       UPDATE runs SET ${HOLD} WHERE id = ANY (ARRAY(
         ${eachOf(`SELECT id FROM runs WHERE ${isHeld} AND ${IS_DUE} FOR NO KEY UPDATE SKIP LOCKED`)}))
     ) ${eachOf(`SELECT lease_id, cancel_requested FROM runs WHERE ${isHeld}`)}`,
    [sql.tenant, leases.map(({ runId }) => runId), leases.map(({ leaseId }) => leaseId)],
  );
}

export async function release(sql: Sql, { runId, leaseId }: Holder): Promise<void> {
  await sql.query(
    `UPDATE runs SET lease_id = NULL, ${lease.release}
     WHERE tenant = $1 AND id = $2 AND lease_id = $3`,
    [sql.tenant, runId, leaseId],
  );
}

export interface Step {
  /** Without it, the run's status and progress stay as they are. */
  run?: RunRow;
  turn?: object;
  events: RunEvent[];
}

/** Stores all of a step and renews the lease, or stores nothing if the lease is lost. */
export async function advance(
  sql: Sql,
  { runId, leaseId }: Holder,
  { run, turn, events }: Step,
): Promise<boolean> {
  const rows = await sql.query(
    `WITH held AS (
       UPDATE runs SET ${HOLD}, status = coalesce($4, status),
         sealed_progress = coalesce($5, sealed_progress), ended_at = CASE WHEN $6 THEN now() END,
         tokens = coalesce($7, tokens)
       WHERE tenant = $1 AND id = $2 AND lease_id = $3 AND ended_at IS NULL RETURNING session_id
     ), turn AS (
       INSERT INTO turns (tenant, session_id, run_id, sealed_body)
       SELECT $1, session_id, $2, $8 FROM held WHERE $8::bytea IS NOT NULL
     ), events AS (
       INSERT INTO run_events (tenant, run_id, seq, sealed_body)
       SELECT $1, $2, (SELECT coalesce(max(seq), 0) FROM run_events WHERE run_id = $2) + place, body
       FROM held, unnest((SELECT $9::bytea[])) WITH ORDINALITY AS added (body, place)
     )
     SELECT FROM held`,
    [
      ...[sql.tenant, runId, leaseId, run?.status, SEALED.progress.seal(sql, runId, run?.progress)],
      ...[
        run && hasEnded(run.status),
        run?.progress.budgetedTokens,
        SEALED.turn.seal(sql, runId, turn),
      ],
      events.map((event) => SEALED.event.seal(sql, runId, event)),
    ],
  );
  return rows.length > 0;
}
