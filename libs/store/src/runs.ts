import {
  type Failure,
  hasEnded,
  type ListQuery,
  type RunSummary,
  type Status,
  type Usage,
} from '@bx/api';
import { sessionIsBlocked } from './cells.js';
import type { Sql } from './database.js';

export interface Progress {
  /** The goal is in the audit log and the conversation. */
  started: boolean;
  plan?: string;
  answer?: string;
  error?: Failure;
  warnings: string[];
  steps: number;
  usage: Usage;
  /** Tokens spent as far as the budget knows, estimated where the server reports none. */
  budgetedTokens: number;
  failuresInARow: number;
  unusableRepliesInARow: number;
  /** The events already sent about the current reply's cells. */
  announced: string[];
  /** Time spent waiting for people, which the time budget leaves out. */
  waitedMs: number;
  waitingSince?: number;
}

const NO_PROGRESS: Progress = {
  started: false,
  warnings: [],
  steps: 0,
  usage: { inputTokens: 0, outputTokens: 0 },
  budgetedTokens: 0,
  failuresInARow: 0,
  unusableRepliesInARow: 0,
  announced: [],
  waitedMs: 0,
};

export interface RunRow {
  id: string;
  seq: number;
  sessionId: string;
  subject: string;
  agent: string;
  keyId: string;
  roles: string[];
  goal: string;
  dryRun: boolean;
  status: Status;
  progress: Progress;
  createdAt: Date;
}

/** An orchestrator's right to drive a run. Writes under a lease that has passed on do nothing. */
export interface Lease {
  runId: string;
  leaseId: string;
}

const COLUMNS = `id, seq, session_id, subject, agent, key_id, roles, goal, status, progress,
  dry_run, created_at`;
const LEASE = `interval '10 seconds'`;
const WAITS = `status IN ('waiting_approval', 'in_doubt')`;
const NEEDS_DRIVER = `ended_at IS NULL AND lease_until <= now()
  AND (NOT ${WAITS} OR cancel_requested OR NOT ${sessionIsBlocked('runs.session_id')})`;

/** False if the session already has an open run. */
export async function insert(
  sql: Sql,
  run: Omit<RunRow, 'seq' | 'status' | 'progress' | 'createdAt'>,
): Promise<boolean> {
  const rows = await sql.query(
    `INSERT INTO runs (tenant, id, session_id, subject, agent, key_id, roles, goal, progress,
       dry_run, status)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'queued') ON CONFLICT DO NOTHING RETURNING id`,
    [
      sql.tenant,
      run.id,
      run.sessionId,
      run.subject,
      run.agent,
      run.keyId,
      run.roles,
      JSON.stringify(run.goal),
      JSON.stringify(NO_PROGRESS),
      run.dryRun,
    ],
  );
  return rows.length > 0;
}

export async function find(sql: Sql, id: string): Promise<RunRow | undefined> {
  const [row] = await sql.query<RunRow>(
    `SELECT ${COLUMNS} FROM runs WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  return row;
}

/** Newest first; one subject's, or everyone's. */
export function list(sql: Sql, subject: string | null, page: ListQuery): Promise<RunRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM runs
     WHERE tenant = $1 AND ($2::text IS NULL OR subject = $2) AND seq < $3
     ORDER BY seq DESC LIMIT $4`,
    [sql.tenant, subject, page.cursor ?? Number.MAX_SAFE_INTEGER, page.limit + 1],
  );
}

export function listUndriven(sql: Sql): Promise<{ id: string }[]> {
  return sql.query(`SELECT id FROM runs WHERE tenant = $1 AND ${NEEDS_DRIVER} LIMIT 1000`, [
    sql.tenant,
  ]);
}

export async function acquire(
  sql: Sql,
  { runId, leaseId }: Lease,
): Promise<(RunRow & { cancelRequested: boolean }) | undefined> {
  const [row] = await sql.query<RunRow & { cancelRequested: boolean }>(
    `UPDATE runs SET status = 'running', lease_id = $3, lease_until = now() + ${LEASE}
     WHERE tenant = $1 AND id = $2 AND ${NEEDS_DRIVER}
     RETURNING ${COLUMNS}, cancel_requested`,
    [sql.tenant, runId, leaseId],
  );
  return row;
}

/** Nothing if the lease is lost. Inside a transaction, this also locks the run. */
export async function renew(
  sql: Sql,
  { runId, leaseId }: Lease,
): Promise<{ cancelRequested: boolean } | undefined> {
  const [row] = await sql.query<{ cancelRequested: boolean }>(
    `UPDATE runs SET lease_until = now() + ${LEASE}
     WHERE tenant = $1 AND id = $2 AND lease_id = $3 AND ended_at IS NULL
     RETURNING cancel_requested`,
    [sql.tenant, runId, leaseId],
  );
  return row;
}

export async function release(sql: Sql, { runId, leaseId }: Lease): Promise<void> {
  await sql.query(
    `UPDATE runs SET lease_id = NULL, lease_until = now()
     WHERE tenant = $1 AND id = $2 AND lease_id = $3`,
    [sql.tenant, runId, leaseId],
  );
}

export async function update(sql: Sql, { id, status, progress }: RunRow): Promise<void> {
  await sql.query(
    `UPDATE runs SET status = $3, progress = $4, ended_at = CASE WHEN $5 THEN now() END
     WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id, status, JSON.stringify(progress), hasEnded(status)],
  );
}

/** Shows a run as running again as soon as nothing in its session waits for a person. */
export async function endWait(sql: Sql, id: string): Promise<void> {
  await sql.query(
    `UPDATE runs SET status = 'running'
     WHERE tenant = $1 AND id = $2 AND ${WAITS} AND NOT ${sessionIsBlocked('runs.session_id')}`,
    [sql.tenant, id],
  );
}

export async function requestCancel(sql: Sql, id: string): Promise<void> {
  await sql.query(
    'UPDATE runs SET cancel_requested = true WHERE tenant = $1 AND id = $2 AND ended_at IS NULL',
    [sql.tenant, id],
  );
}

export function present(row: RunRow): RunSummary {
  const { id, sessionId, agent, subject, goal, status, createdAt } = row;
  const { plan, answer, error, warnings, steps, usage } = row.progress;
  const outcome = { plan, answer, error, warnings, steps, usage };
  return {
    id,
    sessionId,
    agent,
    subject,
    goal,
    status,
    ...outcome,
    createdAt: createdAt.toISOString(),
  };
}
