import type { Metadata, SessionQuery } from '@bx/contract';
import type { ReadRights } from '@bx/policy';
import { SEALED, type Sql } from '@bx/runtime';
import * as metadata from './metadata.js';
import { SessionEntity } from './session.entity.js';
import { removeUnpinned } from './snapshots.js';

export { findPerson } from './statements/find-person.js';
export { fork } from './statements/fork-session.js';
export { openingOf } from './statements/opening-of-session.js';

export type SessionRow = Pick<
  SessionEntity,
  'id' | 'seq' | 'subject' | 'onBehalfOf' | 'agent' | 'parentSessionId' | 'endReason' | 'createdAt'
> & { readRights: ReadRights };

export type LabelledRow = SessionRow & { metadata?: Metadata | null };

type NewSession = Pick<SessionRow, 'id' | 'subject' | 'agent' | 'readRights'> & {
  onBehalfOf?: string | null;
  /** Whose mask tokens it gets. A subagent's session gets its parent's. */
  keyringId?: string;
  /** For a subagent: the session that asked, and the agents from that one's to the root's. */
  parent?: { sessionId: string; agents: string[] };
};

const COLUMNS = `id, seq, subject, on_behalf_of, agent, parent_session_id, end_reason, created_at,
  ${SEALED.readRights.of()}`;

export async function insert(sql: Sql, session: NewSession): Promise<SessionRow> {
  const [row] = await sql.query<SessionRow>(
    `INSERT INTO sessions (id, tenant, subject, agent, sealed_read_rights, parent_session_id,
       parent_agents, keyring_id, root_id, on_behalf_of)
     VALUES ($1, $2, $3, $4, $5, $6, $7,
       coalesce($8, (SELECT keyring_id FROM sessions WHERE id = $6)),
       (SELECT coalesce(root_id, id) FROM sessions WHERE id = $6), $9)
     RETURNING ${COLUMNS}`,
    [
      ...[session.id, sql.tenant, session.subject, session.agent],
      ...[SEALED.readRights.seal(sql, sql.tenant, session.readRights), session.parent?.sessionId],
      ...[session.parent?.agents ?? [], session.keyringId],
      session.onBehalfOf,
    ],
  );
  return row as SessionRow;
}

/** As SQL, since each cell that is submitted asks for its session. */
export async function find(sql: Sql, id: string): Promise<SessionRow | undefined> {
  const [row] = await sql.query<SessionRow>(
    `SELECT ${COLUMNS} FROM sessions WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  return row;
}

/** Newest first; one subject's, or everyone's. */
export function list(sql: Sql, owner: string | null, query: SessionQuery): Promise<LabelledRow[]> {
  return sql.query(
    `SELECT ${COLUMNS}, ${metadata.of('sessions')} FROM sessions
     WHERE tenant = $1 AND ($2::text IS NULL OR subject = $2) AND seq < $3
       AND ${metadata.hasAll(query.metadata, '$5')}
       AND ($6::text IS NULL OR subject = $6) AND ($8 OR parent_session_id IS NULL)
       AND ($7::text IS NULL OR (end_reason IS NULL) = ($7 = 'active'))
     ORDER BY seq DESC LIMIT $4`,
    [
      ...[sql.tenant, owner, query.cursor ?? Number.MAX_SAFE_INTEGER, query.limit + 1],
      metadata.termsOf(sql, query.metadata),
      ...[query.subject, query.status, query.subagents ?? true],
    ],
  );
}

export async function setReadRights(sql: Sql, id: string, rights: ReadRights): Promise<void> {
  const sealedReadRights = SEALED.readRights.seal(sql, sql.tenant, rights);
  await sql.repository(SessionEntity).update({ tenant: sql.tenant, id }, { sealedReadRights });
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
