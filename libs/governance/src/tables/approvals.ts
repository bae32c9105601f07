import type {
  Approval,
  ApprovalQuery,
  ApprovalStatus,
  RehearsedOutput,
  Requirement,
} from '@bx/contract';
import type { Placeholder } from '@bx/journal';
import { SEALED, type Sql } from '@bx/runtime';
import { ApprovalEntity } from './approval.entity.js';

type Shown = 'id' | 'kind' | 'status' | 'subject' | 'agent' | 'sessionId' | 'cellId';

export interface ApprovalRow
  extends
    Pick<Approval, Shown | 'code' | 'requirements' | 'decisions'>,
    Pick<ApprovalEntity, 'seq' | 'callId' | 'sends' | 'round' | 'createdAt' | 'expiresAt'> {
  keyMadeBy: string[];
  onBehalfOf: string | null;
  runId: string | null;
  goal: string | null;
  cellEnded: boolean;
}

/** With the made-up ids that it holds. */
export type StoredOutput = RehearsedOutput & { placeholders: Placeholder[] };

export type NewApproval = Pick<
  ApprovalRow,
  'id' | 'kind' | 'callId' | 'sends' | 'cellId' | 'requirements'
> & {
  round?: number;
  expireMs?: number;
  output?: StoredOutput;
};

// A request has expired at its time, whether or not a sweep has yet said so.
const STATUS = `CASE WHEN a.status = 'pending' AND a.expires_at <= now() THEN 'expired' ELSE a.status END`;

const SELECT = `SELECT a.id, a.seq, a.kind, ${STATUS} AS status, a.call_id, a.sends, a.round,
    a.cell_id, a.requirements, a.created_at, a.expires_at, s.subject, s.agent, c.session_id,
    s.on_behalf_of, c.run_id, c.ended_at IS NOT NULL AS cell_ended,
    ${SEALED.decisions.of('a')}, ${SEALED.code.of('c')}, ${SEALED.goal.of('r')},
    coalesce((SELECT made_by FROM api_keys WHERE id = c.key_id), '{}') AS key_made_by
  FROM approvals a JOIN cells c ON c.id = a.cell_id JOIN sessions s ON s.id = c.session_id
    LEFT JOIN runs r ON r.id = c.run_id
  WHERE a.tenant = $1`;

/** False if this question has already been asked, or its write has meanwhile been settled. */
export async function insert(sql: Sql, approval: NewApproval): Promise<boolean> {
  const { id, kind, callId, sends, round = 0, cellId, requirements, expireMs } = approval;
  const rows = await sql.query(
    `INSERT INTO approvals
       (tenant, id, kind, call_id, sends, cell_id, roles, requirements, expires_at, round,
        sealed_decisions, sealed_output)
     SELECT $1, $2, $3, $4, $5, $6, $7, $8, now() + $9 * interval '1 ms', $10, $11, $12 FROM calls
     WHERE ($3 = 'in_doubt' AND id = $4 AND sends = $5 OR $3 = 'write' AND asked_with = $4)
       AND state IN ('pending', 'sending')
     LIMIT 1 FOR SHARE
     ON CONFLICT DO NOTHING RETURNING id`,
    [
      ...[sql.tenant, id, kind, callId, sends, cellId],
      ...[requirements.map(({ role }) => role), JSON.stringify(requirements), expireMs, round],
      SEALED.decisions.seal(sql, id, []),
      SEALED.rehearsedOutput.seal(sql, id, approval.output),
    ],
  );
  return rows.length > 0;
}

export async function find(sql: Sql, id: string): Promise<ApprovalRow | undefined> {
  return (await sql.query<ApprovalRow>(`${SELECT} AND a.id = $2`, [sql.tenant, id]))[0];
}

/** Holds the row until the transaction ends, so that two decisions take turns. */
export async function lock(sql: Sql, id: string): Promise<ApprovalRow | undefined> {
  return (
    await sql.query<ApprovalRow>(`${SELECT} AND a.id = $2 FOR UPDATE OF a`, [sql.tenant, id])
  )[0];
}

/** The latest round of a question. */
export async function findForCall(
  sql: Sql,
  { callId, kind, sends }: Pick<ApprovalRow, 'callId' | 'kind' | 'sends'>,
): Promise<ApprovalRow | undefined> {
  const query = `${SELECT} AND a.call_id = $2 AND a.kind = $3 AND a.sends = $4
    ORDER BY a.round DESC LIMIT 1`;
  return (await sql.query<ApprovalRow>(query, [sql.tenant, callId, kind, sends]))[0];
}

/** The first open request that the same cell has made since. */
export async function nextOpenId(
  sql: Sql,
  { cellId, seq }: Pick<ApprovalRow, 'cellId' | 'seq'>,
): Promise<string | undefined> {
  const [row] = await sql.query<{ id: string }>(
    `SELECT a.id FROM approvals a
     WHERE a.tenant = $1 AND a.cell_id = $2 AND a.seq > $3 AND ${STATUS} = 'pending'
     ORDER BY a.seq LIMIT 1`,
    [sql.tenant, cellId, seq],
  );
  return row?.id;
}

export async function outputOf(sql: Sql, callId: string): Promise<StoredOutput | undefined> {
  const [row] = await sql.query<{ output: StoredOutput }>(
    `SELECT ${SEALED.rehearsedOutput.of()} FROM approvals
     WHERE tenant = $1 AND call_id = $2 AND sealed_output IS NOT NULL`,
    [sql.tenant, callId],
  );
  return row?.output;
}

/** What the latest request to approve this write asked for. Empty if it went unattended. */
export async function requirementsOfWrite(sql: Sql, callId: string): Promise<Requirement[]> {
  const [row] = await sql.query<Pick<ApprovalRow, 'requirements'>>(
    `SELECT a.requirements FROM calls k JOIN calls head ON head.id = coalesce(k.parent_id, k.id)
       JOIN approvals a ON a.call_id = coalesce(head.asked_with, head.id) AND a.kind = 'write'
     WHERE k.tenant = $1 AND k.id = $2 ORDER BY a.round DESC LIMIT 1`,
    [sql.tenant, callId],
  );
  return row?.requirements ?? [];
}

/** A viewer's own requests and those that ask for their roles, or with no viewer, all. */
export function list(
  sql: Sql,
  viewer: { subject: string; roles: string[] } | undefined,
  { status, order, cursor, limit }: ApprovalQuery,
): Promise<ApprovalRow[]> {
  const [page, start] =
    order === 'newest'
      ? ['a.seq < $5 ORDER BY a.seq DESC', Number.MAX_SAFE_INTEGER]
      : ['a.seq > $5 ORDER BY a.seq', 0];
  return sql.query(
    `${SELECT} AND ($2::text IS NULL OR s.subject = $2 OR a.roles && $3)
       AND ($4::text IS NULL OR a.status IN ($4, 'pending') AND ${STATUS} = $4)
       AND ${page} LIMIT $6`,
    [sql.tenant, viewer?.subject, viewer?.roles, status, cursor ?? start, limit + 1],
  );
}

export function listOverdue(sql: Sql): Promise<{ id: string }[]> {
  return sql.query(
    `SELECT id FROM approvals WHERE tenant = $1 AND status = 'pending' AND expires_at <= now() LIMIT 100`,
    [sql.tenant],
  );
}

/** False if it was no longer pending. */
export async function update(
  sql: Sql,
  id: string,
  status: ApprovalStatus,
  decisions: Approval['decisions'],
): Promise<boolean> {
  const { affected } = await sql
    .repository(ApprovalEntity)
    .update(
      { tenant: sql.tenant, id, status: 'pending' },
      { status, sealedDecisions: SEALED.decisions.seal(sql, id, decisions) },
    );
  return affected === 1;
}

/** True if one of the session's requests has asked for one of these roles. */
export async function asksFor(sql: Sql, sessionId: string, roles: string[]): Promise<boolean> {
  const rows = await sql.query(
    `SELECT FROM approvals a JOIN cells c ON c.id = a.cell_id
     WHERE a.tenant = $1 AND c.session_id = $2 AND a.roles && $3 LIMIT 1`,
    [sql.tenant, sessionId, roles],
  );
  return rows.length > 0;
}

type Recorded = Pick<
  ApprovalRow,
  'id' | 'callId' | 'kind' | 'status' | 'requirements' | 'decisions' | 'createdAt'
>;

export function listOfCell(sql: Sql, cellId: string): Promise<Recorded[]> {
  return sql.query(
    `SELECT id, call_id, kind, status, requirements, ${SEALED.decisions.of()}, created_at
     FROM approvals WHERE tenant = $1 AND cell_id = $2 ORDER BY seq`,
    [sql.tenant, cellId],
  );
}
