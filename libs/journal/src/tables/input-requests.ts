import type { InputRequest, Json, JsonObject, ListQuery } from '@bx/contract';
import { Any, SEALED, type Sql } from '@bx/runtime';
import { type Attempt, CURRENT_ATTEMPT } from './call-row.js';
import { InputRequestEntity } from './input-request.entity.js';

export type Answer = { result: Json } | { error: string };

/** What a call asks its caller for. */
export interface Wanted extends Pick<InputRequest, 'kind' | 'name'> {
  key: string;
  arguments: JsonObject;
}

export interface RequestRow
  extends Wanted, Pick<InputRequestEntity, 'id' | 'seq' | 'cellId' | 'rootRunId' | 'expiresAt'> {}

type NewRequest = Wanted & Pick<RequestRow, 'id' | 'rootRunId'> & { expireMs: number };

const SELECT = `SELECT q.id, q.seq, q.cell_id, q.root_run_id, q.key, q.kind, q.name, q.expires_at,
    ${SEALED.inputArguments.of('q')}
  FROM input_requests q WHERE q.tenant = $1`;

/** False if the attempt is no longer the cell's current one. */
export async function insert(sql: Sql, by: Attempt, request: NewRequest): Promise<boolean> {
  const { id, rootRunId, key, kind, name, expireMs } = request;
  const rows = await sql.query(
    `INSERT INTO input_requests (tenant, cell_id, id, root_run_id, key, kind, name,
       sealed_arguments, expires_at)
     SELECT $1, $2, $4, $5, $6, $7, $8, $9, now() + $10 * interval '1 millisecond'
     WHERE EXISTS (${CURRENT_ATTEMPT}) RETURNING id`,
    [
      ...[sql.tenant, by.cellId, by.attempt, id, rootRunId, key, kind, name],
      ...[SEALED.inputArguments.seal(sql, id, request.arguments), expireMs],
    ],
  );
  return rows.length > 0;
}

export async function idOf(sql: Sql, cellId: string, key: string): Promise<string | undefined> {
  const where = { tenant: sql.tenant, cellId, key };
  const row = await sql.repository(InputRequestEntity).findOne({ select: { id: true }, where });
  return row?.id;
}

export function findMany(sql: Sql, ids: string[]): Promise<RequestRow[]> {
  return sql.query(`${SELECT} AND q.id = ANY ($2) ORDER BY q.seq`, [sql.tenant, ids]);
}

/** One person's open requests of one kind and name. */
export function listOpenFor(
  sql: Sql,
  { subject, kind, name }: { subject: string; kind: string; name: string },
): Promise<RequestRow[]> {
  return sql.query(
    `${SELECT} AND q.status = 'pending' AND q.kind = $3 AND q.name = $4 AND EXISTS (
       SELECT FROM cells c JOIN sessions s ON s.id = c.session_id
       WHERE c.id = q.cell_id AND coalesce(s.on_behalf_of, s.subject) = $2)`,
    [sql.tenant, subject, kind, name],
  );
}

/** What waits for the person themselves, and not for their application. Oldest first. */
export function listPutTo(
  sql: Sql,
  subject: string,
  { cursor, limit }: ListQuery,
): Promise<RequestRow[]> {
  return sql.query(
    `${SELECT} AND q.status = 'pending' AND q.expires_at > now() AND q.kind <> 'tool' AND q.seq > $3
       AND EXISTS (
         SELECT FROM cells c JOIN sessions s ON s.id = c.session_id
         WHERE c.id = q.cell_id AND s.subject = $2)
     ORDER BY q.seq LIMIT $4`,
    [sql.tenant, subject, cursor ?? 0, limit + 1],
  );
}

/** Nothing is opened here, so that one damaged row does not hide the others. */
export function listOverdue(sql: Sql): Promise<Pick<RequestRow, 'id' | 'cellId' | 'kind'>[]> {
  return sql.query(
    `SELECT id, cell_id, kind FROM input_requests
     WHERE tenant = $1 AND status = 'pending' AND expires_at <= now() LIMIT 1000`,
    [sql.tenant],
  );
}

/** Those of these that are no longer open. */
export async function listClosed(sql: Sql, ids: string[]): Promise<string[]> {
  const rows = await sql.query<{ id: string }>(
    `SELECT id FROM input_requests WHERE tenant = $1 AND id = ANY ($2) AND status <> 'pending'`,
    [sql.tenant, ids],
  );
  return rows.map(({ id }) => id);
}

/** Answers an open request, or with no answer expires an overdue one. The first to close it wins. */
export async function close(sql: Sql, id: string, answer?: Answer): Promise<boolean> {
  const rows = await sql.query(
    `UPDATE input_requests q SET status = $3, sealed_answer = $4, unseen_by_attempt = c.attempts
     FROM cells c
     WHERE q.tenant = $1 AND q.id = $2 AND q.status = 'pending' AND c.id = q.cell_id
       AND ($3 = 'expired' OR q.expires_at > now() AND NOT c.cancel_requested)
     RETURNING q.id`,
    [sql.tenant, id, answer ? 'answered' : 'expired', SEALED.inputAnswer.seal(sql, id, answer)],
  );
  return rows.length > 0;
}

export function isAnswered(sql: Sql, id: string): Promise<boolean> {
  return sql
    .repository(InputRequestEntity)
    .existsBy({ tenant: sql.tenant, id, status: 'answered' });
}

/** A closed request's answer, if it got one. Its cell then need not be resumed on its account. */
export async function takeAnswer(sql: Sql, id: string): Promise<Answer | undefined> {
  const [row] = await sql.query<{ answer: Answer | null }>(
    `UPDATE input_requests SET unseen_by_attempt = NULL WHERE tenant = $1 AND id = $2
     RETURNING ${SEALED.inputAnswer.of()}`,
    [sql.tenant, id],
  );
  return row?.answer ?? undefined;
}

/** For calls that will not go on. A call's requests have keys that begin with its id. */
export async function withdraw(sql: Sql, cellId: string, callIds: string[]): Promise<void> {
  await sql.query(
    `UPDATE input_requests SET status = 'void'
     WHERE tenant = $1 AND cell_id = $2 AND status = 'pending' AND split_part(key, ' ', 1) = ANY ($3)`,
    [sql.tenant, cellId, callIds],
  );
}

export async function markAnnounced(sql: Sql, rootRunId: string, ids: string[]): Promise<void> {
  await sql
    .repository(InputRequestEntity)
    .update({ tenant: sql.tenant, rootRunId, id: Any(ids) }, { isAnnounced: true });
}

export function present(row: RequestRow): InputRequest {
  const { id, kind, name, cellId, expiresAt } = row;
  return { id, kind, name, arguments: row.arguments, cellId, expiresAt: expiresAt.toISOString() };
}
