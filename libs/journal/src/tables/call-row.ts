import { revealed, SEALED, type Sql } from '@bx/runtime';
import type { CallEntity } from './call.entity.js';
import type { Clock } from './history.js';
import { LIVE_OWNER } from './workers.js';

/** A call with its hashes revealed. */
export interface CallRow
  extends
    Pick<CallEntity, 'id' | 'cellId' | 'operation' | 'occurrence' | 'kind' | 'state'>,
    Pick<CallEntity, 'parentId' | 'askedWith' | 'repeatsId' | 'planId' | 'isStruck'>,
    Pick<CallEntity, 'target' | 'sends' | 'firstSentAt' | 'sealedRequest'> {
  matchKey: string;
  /** Its place among the cell's calls in the order in which they finished. */
  finishedAtMicros: number | null;
}

export type NewCall = Pick<
  CallRow,
  'id' | 'operation' | 'matchKey' | 'occurrence' | 'kind' | 'state'
> &
  Partial<Pick<CallRow, 'parentId' | 'target' | 'repeatsId' | 'sealedRequest'>> & {
    recordKey?: string;
    fingerprint?: string;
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

export const IS_STRUCK = `(k.is_struck OR (SELECT is_struck FROM calls WHERE id = k.plan_id) IS TRUE)`;

export const COLUMNS = `k.id, k.cell_id, k.parent_id, k.asked_with, k.operation, k.occurrence, k.kind,
  ${revealed('k.match_key')}, ${revealed('k.target')}, k.state, k.sends, k.first_sent_at,
  k.repeats_id, k.plan_id, k.sealed_request, ${IS_STRUCK} AS is_struck,
  (extract(epoch FROM k.finished_at) * 1e6)::bigint AS finished_at_micros`;

/** The lock makes a takeover wait for this statement, so the next attempt sees what it wrote. */
export const CURRENT_ATTEMPT = `SELECT FROM cells c JOIN sessions s ON s.id = c.session_id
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
