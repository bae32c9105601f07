import type { ListQuery } from '@bx/contract';
import type { ReadRights } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import { removeUnpinned } from './snapshots.js';

export interface SessionRow {
  id: string;
  seq: number;
  subject: string;
  agent: string;
  /** The widest rights under which this session's variables may have been fetched. */
  readRights: ReadRights;
  /** The session whose code started this one's run. */
  parentSessionId: string | null;
  endReason: string | null;
  createdAt: Date;
}

type NewSession = Pick<SessionRow, 'id' | 'subject' | 'agent' | 'readRights'> & {
  /** Whose mask tokens it gets. A subagent's session gets its parent's. */
  keyringId?: string;
  /** For a subagent: the session that asked, and the agents from that one's to the root's. */
  parent?: { sessionId: string; agents: string[] };
};

const COLUMNS = 'id, seq, subject, agent, read_rights, parent_session_id, end_reason, created_at';

export async function insert(sql: Sql, session: NewSession): Promise<SessionRow> {
  const [row] = await sql.query<SessionRow>(
    `INSERT INTO sessions (id, tenant, subject, agent, read_rights, parent_session_id, parent_agents,
       keyring_id, root_id)
     VALUES ($1, $2, $3, $4, $5, $6, $7,
       coalesce($8, (SELECT keyring_id FROM sessions WHERE id = $6)),
       (SELECT coalesce(root_id, id) FROM sessions WHERE id = $6))
     RETURNING ${COLUMNS}`,
    [
      ...[session.id, sql.tenant, session.subject, session.agent],
      ...[JSON.stringify(session.readRights), session.parent?.sessionId],
      ...[session.parent?.agents ?? [], session.keyringId],
    ],
  );
  return row as SessionRow;
}

export async function find(sql: Sql, id: string): Promise<SessionRow | undefined> {
  const [row] = await sql.query<SessionRow>(
    `SELECT ${COLUMNS} FROM sessions WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  return row;
}

/** Newest first; one subject's, or everyone's. */
export function list(sql: Sql, subject: string | null, page: ListQuery): Promise<SessionRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM sessions
     WHERE tenant = $1 AND ($2::text IS NULL OR subject = $2) AND seq < $3
     ORDER BY seq DESC LIMIT $4`,
    [sql.tenant, subject, page.cursor ?? Number.MAX_SAFE_INTEGER, page.limit + 1],
  );
}

export async function setReadRights(sql: Sql, id: string, rights: ReadRights): Promise<void> {
  await sql.query('UPDATE sessions SET read_rights = $3 WHERE tenant = $1 AND id = $2', [
    sql.tenant,
    id,
    JSON.stringify(rights),
  ]);
}

/** Ends the session, and asks its open run and cells to stop. */
export async function end(sql: Sql, id: string, reason: string): Promise<void> {
  await sql.query(
    `WITH run AS (
       UPDATE runs SET cancel_requested = true
       WHERE tenant = $1 AND session_id = $2 AND ended_at IS NULL
     )
     UPDATE sessions SET end_reason = $3 WHERE tenant = $1 AND id = $2 AND end_reason IS NULL`,
    [sql.tenant, id, reason],
  );
  await removeUnpinned(sql, id);
}

/**
 * Starts a session at the state after one of another's ended cells, or at its head. False if there
 * is no such cell. The snapshot that the fork may need is kept from then on.
 */
export async function fork(
  sql: Sql,
  id: string,
  sourceId: string,
  cellId?: string,
): Promise<boolean> {
  const rows = await sql.query(
    `WITH origin AS (
       SELECT s.subject, s.agent, s.read_rights, coalesce(c.number, s.cell_count) AS number,
         coalesce(c.file_ids, s.file_ids) AS file_ids, s.keyring_id,
         coalesce(s.root_id, s.id) AS root_id,
         CASE WHEN c.id IS NULL THEN s.head_cell_id
           WHEN c.sealed_output_digest IS NULL THEN c.parent_id ELSE c.id END AS head
       FROM sessions s LEFT JOIN cells c ON c.session_id = s.id AND c.id = $4 AND c.ended_at IS NOT NULL
       WHERE s.tenant = $1 AND s.id = $3 AND ($4::uuid IS NULL OR c.id IS NOT NULL)
     ), pinned AS (
       UPDATE snapshots p SET pinned = true FROM origin
       WHERE p.session_id = $3 AND (SELECT number FROM cells WHERE id = p.cell_id) <= origin.number
     )
     INSERT INTO sessions (tenant, id, forked_from, subject, agent, read_rights, cell_count, head_cell_id,
       file_ids, keyring_id, root_id)
     SELECT $1, $2, $3, subject, agent, read_rights, number, head, file_ids, keyring_id, root_id
     FROM origin RETURNING id`,
    [sql.tenant, id, sourceId, cellId],
  );
  return rows.length > 0;
}
