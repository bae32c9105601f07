import type { CellResult, Printed } from '@bx/contract';
import { SEALED } from '@bx/runtime';
import type { CellEntity } from './cell.entity.js';

/** What never changes about a cell. */
export interface CellFacts extends Pick<
  CellEntity,
  'id' | 'sessionId' | 'runId' | 'number' | 'language'
> {
  subject: string;
  onBehalfOf: string | null;
  agent: string;
  code: string;
}

export interface CellRow extends CellFacts {
  /** Waits for a person show in `waiting`. */
  status: CellEntity['status'];
  result: CellResult | null;
  /** What it has printed so far, until it has a result. */
  progress: Printed | null;
  waiting: { id: string; kind: 'write' | 'in_doubt' } | null;
  /** What it and its subagents have asked their caller for. */
  requestIds: string[] | null;
  /** It, or a cell ahead of it in its session, waits for a person. */
  blocked: boolean;
  hasWrites: boolean;
}

const AWAITS_PERSON = `EXISTS (SELECT FROM approvals WHERE cell_id = c.id AND status = 'pending')`;

/** An answer that its latest attempt has not seen lets it go on, though others are still open. */
const AWAITS_CALLER = `(
  SELECT coalesce(bool_or(status = 'pending'), false)
    AND bool_or(unseen_by_attempt = c.attempts) IS NOT TRUE
  FROM input_requests WHERE cell_id = c.id)`;

const AWAITS_ONLY_TASKS = `(
  SELECT coalesce(bool_and(r.id IS NOT NULL AND r.ended_at IS NULL), false)
  FROM calls k LEFT JOIN tasks t ON t.call_id = k.id LEFT JOIN runs r ON r.id = t.run_id
  WHERE k.cell_id = c.id AND k.state IN ('pending', 'sending') AND k.kind <> 'planned')`;

/** SQL about the cell aliased `c`: resuming it now would only bring it back to the same wait. */
export const STILL_WAITS = `(c.status <> 'queued' AND 
  (${AWAITS_PERSON} OR ${AWAITS_CALLER} OR ${AWAITS_ONLY_TASKS}))`;

/** SQL about the cell `c` and its session `s`. */
export const MUST_STOP = '(c.cancel_requested OR s.end_reason IS NOT NULL)';

const AHEAD_AWAITS_CALLER = 'awaited_inputs(ahead.id) IS NOT NULL';

/** One of its cells waits for a person, itself or through a subagent. */
export function sessionIsBlocked(sessionId: string): string {
  return anyBegunCell(
    sessionId,
    `awaited_approval(ahead.id) IS NOT NULL OR ${AHEAD_AWAITS_CALLER}`,
  );
}

/** For a paused row of `runs`: it can go on, or now waits for an approver and not its caller. */
export const WAIT_IS_OVER = `NOT CASE runs.status
  WHEN 'waiting_input' THEN ${anyBegunCell('runs.session_id', AHEAD_AWAITS_CALLER)}
  ELSE ${sessionIsBlocked('runs.session_id')} END`;

/** With EXISTS, Postgres may make the test on every session's cells, once for each session. */
function anyBegunCell(sessionId: string, test: string): string {
  return `(
    SELECT coalesce(bool_or(${test}), false) FROM cells ahead
    WHERE ahead.tenant = $1 AND ahead.session_id = ${sessionId} AND ahead.ended_at IS NULL
      AND ahead.attempts > 0)`;
}

/** For a request `a`. An overdue one is never voided, since the sweep must record its expiry. */
export const IS_STILL_OPEN = `a.status = 'pending' AND (a.expires_at <= now()) IS NOT TRUE`;

/** Follows a query named `ended`. Questions about writes that were already sent stay open. */
export const VOID_OPEN_WRITES = `voided AS (
    UPDATE approvals a SET status = 'void'
    WHERE cell_id = (SELECT id FROM ended) AND kind = 'write' AND ${IS_STILL_OPEN} RETURNING a.id
  ), withdrawn AS (
    UPDATE input_requests SET status = 'void'
    WHERE cell_id = (SELECT id FROM ended) AND status = 'pending' RETURNING id
  ), unsent AS (
    UPDATE calls SET state = 'not_sent'
    WHERE cell_id = (SELECT id FROM ended) AND state = 'pending' RETURNING id
  )`;

export const FACT_COLUMNS = `c.id, c.session_id, c.run_id, c.number, s.subject, s.agent, c.language,
  s.on_behalf_of, ${SEALED.code.of('c')}`;

export const CELLS = 'cells c JOIN sessions s ON s.id = c.session_id';
