import type {
  ChildRun,
  Failure,
  Figure,
  Metadata,
  RunQuery,
  RunSummary,
  Tool,
  Usage,
  WarningCode,
} from '@bx/contract';
import { eachOf, IsNull, SEALED, type Sql, traceparent } from '@bx/runtime';
import * as metadata from './metadata.js';
import { RunEntity } from './run.entity.js';

export { WAITS, endWait } from './statements/end-wait.js';

export interface Progress {
  /** The goal is in the audit log and the conversation. */
  started: boolean;
  plan?: string;
  answer?: string;
  output?: unknown;
  figures?: Figure[];
  error?: Failure;
  warnings: string[];
  warningCodes?: WarningCode[];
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
  /** Cells that bx ran to brief the model. They are not shown as the run's own. */
  asides?: string[];
}

const NO_PROGRESS: Progress = {
  started: false,
  warnings: [],
  warningCodes: [],
  steps: 0,
  usage: { inputTokens: 0, outputTokens: 0 },
  budgetedTokens: 0,
  failuresInARow: 0,
  unusableRepliesInARow: 0,
  announced: [],
  waitedMs: 0,
};

/** What a run was asked for, beyond its goal. */
export interface Terms {
  scheduleId?: string;
  answerSchema?: Record<string, unknown>;
  tools?: Tool[];
  script?: { name: string; version: number; arguments: Record<string, unknown> };
  /** Those of the script's arguments that its caller left to their defaults. */
  defaulted?: string[];
}

/** Where a run that code started stands among the others. */
export interface Branch {
  /** The run at the root, or the cell if it belongs to no run. */
  treeId: string;
  parentCellId: string;
  maxConcurrent: number;
}

export interface RunRow
  extends
    Pick<RunEntity, 'id' | 'seq' | 'sessionId' | 'subject' | 'agent' | 'keyId' | 'roles'>,
    Pick<RunEntity, 'dryRun' | 'status' | 'treeId' | 'createdAt' | 'endedAt'> {
  onBehalfOf: string | null;
  goal: string;
  progress: Progress;
  terms: Terms;
  metadata: Metadata | null;
  parent: { runId: string | null; sessionId: string; cellId: string } | null;
}

export type NewRunRow = Pick<
  RunRow,
  'id' | 'sessionId' | 'subject' | 'agent' | 'keyId' | 'roles' | 'goal' | 'dryRun' | 'terms'
> & { branch?: Branch; scriptOperations?: string[]; metadata?: Metadata };

/** What a run is asked to do. */
export type Assignment = Pick<NewRunRow, 'agent' | 'goal' | 'terms' | 'scriptOperations'>;

const CHILD_GOAL_CHARS = 200;

export const COLUMNS = `id, seq, session_id, subject, agent, key_id, roles, status, dry_run, tree_id,
  created_at, ended_at, ${SEALED.goal.of()}, ${SEALED.progress.of()}, ${SEALED.terms.of()},
  (SELECT on_behalf_of FROM sessions s WHERE s.id = runs.session_id),
  (SELECT json_build_object('runId', p.run_id, 'sessionId', p.session_id, 'cellId', p.id)
   FROM cells p WHERE p.id = runs.parent_cell_id) AS parent,
  ${metadata.of('runs')}`;

/** False if the session already has an open run. */
export async function insert(sql: Sql, run: NewRunRow): Promise<boolean> {
  const { branch } = run;
  const rows = await sql.query(
    `INSERT INTO runs (tenant, id, session_id, subject, agent, key_id, roles, sealed_goal,
       sealed_progress, dry_run, sealed_terms, tree_id, parent_cell_id, max_concurrent, traceparent,
       script_operations, status, depth)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, 'queued',
       (SELECT cardinality(parent_agents) FROM sessions WHERE id = $3))
     ON CONFLICT DO NOTHING RETURNING id`,
    [
      ...[sql.tenant, run.id, run.sessionId, run.subject, run.agent, run.keyId, run.roles],
      ...[SEALED.goal.seal(sql, run.id, run.goal), SEALED.progress.seal(sql, run.id, NO_PROGRESS)],
      ...[run.dryRun, SEALED.terms.seal(sql, run.id, run.terms)],
      ...[branch?.treeId, branch?.parentCellId, branch?.maxConcurrent],
      ...[traceparent(), run.scriptOperations],
    ],
  );
  if (rows.length > 0) await metadata.insert(sql, run.id, run.metadata);
  return rows.length > 0;
}

export async function find(sql: Sql, id: string): Promise<RunRow | undefined> {
  return (await findMany(sql, [id]))[0];
}

export function findMany(sql: Sql, ids: string[]): Promise<RunRow[]> {
  return sql.query(eachOf(`SELECT ${COLUMNS} FROM runs WHERE tenant = $1 AND id = wanted`), [
    sql.tenant,
    ids,
  ]);
}

/** The tools that came with the run at the root of a cell's tree. */
export async function toolsAbove(sql: Sql, cellId: string): Promise<Tool[]> {
  const [root] = await sql.query<Pick<RunRow, 'terms'>>(
    `SELECT ${SEALED.terms.of('root')}
     FROM cells c JOIN runs r ON r.id = c.run_id JOIN runs root ON root.id = coalesce(r.tree_id, r.id)
     WHERE c.tenant = $1 AND c.id = $2`,
    [sql.tenant, cellId],
  );
  return root?.terms.tools ?? [];
}

/** Newest first; one subject's, or everyone's. */
export function list(sql: Sql, owner: string | null, query: RunQuery): Promise<RunRow[]> {
  const { agent, subject, status, sessionId, parentRunId, subagents } = query;
  return sql.query(
    `SELECT ${COLUMNS} FROM runs
     WHERE tenant = $1 AND ($2::text IS NULL OR subject = $2) AND seq < $3
       AND ($5::text IS NULL OR agent = $5) AND ($6::text IS NULL OR subject = $6)
       AND ($7::text IS NULL OR status = $7) AND ($8::uuid IS NULL OR session_id = $8)
       AND ($9::uuid IS NULL OR parent_cell_id IN (SELECT id FROM cells WHERE run_id = $9))
       AND ($10 OR parent_cell_id IS NULL)
       AND ${metadata.hasAll(query.metadata, '$11')}
     ORDER BY seq DESC LIMIT $4`,
    [
      ...[sql.tenant, owner, query.cursor ?? Number.MAX_SAFE_INTEGER, query.limit + 1],
      ...[agent, subject, status, sessionId, parentRunId],
      subagents ?? Boolean(parentRunId ?? sessionId),
      metadata.termsOf(sql, query.metadata),
    ],
  );
}

/** The runs that a run's cells started, oldest first. */
export async function listChildren(sql: Sql, id: string): Promise<ChildRun[]> {
  const rows = await sql.query<Omit<ChildRun, 'usage'> & Pick<RunRow, 'progress'>>(
    `SELECT r.id, r.agent, r.status, ${SEALED.goal.of('r')}, ${SEALED.progress.of('r')},
       c.id AS cell_id
     FROM cells c JOIN runs r ON r.parent_cell_id = c.id
     WHERE c.tenant = $1 AND c.run_id = $2 ORDER BY r.seq`,
    [sql.tenant, id],
  );
  return rows.map(({ goal, progress, ...child }) => ({
    ...child,
    goal: [...goal].slice(0, CHILD_GOAL_CHARS).join(''),
    usage: progress.usage,
  }));
}

export async function requestCancel(sql: Sql, id: string): Promise<void> {
  await sql
    .repository(RunEntity)
    .update({ tenant: sql.tenant, id, endedAt: IsNull() }, { cancelRequested: true });
}

/** Removes everything in a run that could quote business data, and returns what is left. */
export async function scrub(sql: Sql, run: RunRow, notice: string): Promise<RunRow> {
  const { plan, answer, output, figures, error, ...counts } = run.progress;
  const progress: Progress = {
    ...counts,
    error: error && { code: error.code, message: notice },
    warnings: [notice],
    warningCodes: ['erased'],
  };
  const { script, scheduleId } = run.terms;
  const terms = { scheduleId, script: script && { ...script, arguments: {} } };
  await metadata.remove(sql, [run.id]);
  await sql.repository(RunEntity).update(
    { tenant: sql.tenant, id: run.id },
    {
      sealedGoal: SEALED.goal.seal(sql, run.id, ''),
      sealedProgress: SEALED.progress.seal(sql, run.id, progress),
      sealedTerms: SEALED.terms.seal(sql, run.id, terms),
    },
  );
  return { ...run, goal: '', progress, terms, metadata: null };
}

export function present(row: RunRow): RunSummary {
  const { id, sessionId, agent, subject, goal, status, dryRun, parent } = row;
  const { plan, answer, output, figures = [], error, steps, usage } = row.progress;
  const { warnings, warningCodes } = row.progress;
  const { script } = row.terms;
  return {
    ...{ id, sessionId, agent, subject, goal, status, dryRun },
    ...{ plan, answer, output, figures, error, warnings, warningCodes, steps, usage },
    onBehalfOf: row.onBehalfOf ?? undefined,
    parent: parent ? { ...parent, runId: parent.runId ?? undefined } : undefined,
    script: script && { name: script.name, version: script.version },
    scheduleId: row.terms.scheduleId,
    metadata: row.metadata ?? undefined,
    createdAt: row.createdAt.toISOString(),
    endedAt: row.endedAt?.toISOString(),
  };
}
