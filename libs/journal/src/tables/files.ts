import { SEALED, type Sql } from '@bx/runtime';

export interface FileRow {
  id: string;
  name: string;
  size: number;
  sha256: string;
}

const COLUMNS = `id, ${SEALED.fileName.of()}, size, ${SEALED.fileDigest.of()}`;

/** In the order of their upload. */
export function withIds(sql: Sql, ids: string[]): Promise<FileRow[]> {
  return sql.query(`SELECT ${COLUMNS} FROM files WHERE tenant = $1 AND id = ANY($2) ORDER BY seq`, [
    sql.tenant,
    ids,
  ]);
}

/** The files that the session's next cell will find, those it was forked with included. */
export function ofSession(sql: Sql, sessionId: string): Promise<FileRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM files
     WHERE tenant = $1 AND id IN (SELECT unnest(file_ids) FROM sessions WHERE id = $2) ORDER BY seq`,
    [sql.tenant, sessionId],
  );
}

/** All that were ever given to these sessions, those since replaced included. */
export function everIn(sql: Sql, sessionIds: string[]): Promise<FileRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM files WHERE tenant = $1 AND session_id = ANY ($2) ORDER BY seq`,
    [sql.tenant, sessionIds],
  );
}

/** Holds the session until the transaction ends, and counts its uploads. Nothing if it has ended. */
export async function lockSession(sql: Sql, sessionId: string): Promise<number | undefined> {
  const [row] = await sql.query<{ uploads: number }>(
    `SELECT (SELECT count(*) FROM files WHERE session_id = s.id) AS uploads FROM sessions s
     WHERE tenant = $1 AND id = $2 AND end_reason IS NULL FOR NO KEY UPDATE`,
    [sql.tenant, sessionId],
  );
  return row?.uploads;
}

/** Leaves the session with this file and those of `keptIds`. */
export async function add(
  sql: Sql,
  sessionId: string,
  { id, name, size, sha256 }: FileRow,
  keptIds: string[],
): Promise<void> {
  await sql.query(
    `WITH added AS (
       INSERT INTO files (tenant, session_id, id, sealed_name, size, sealed_sha256, sealed_bytes)
       VALUES ($1, $2, $3, $4, $5, $6, '')
     )
     UPDATE sessions SET file_ids = $7 WHERE tenant = $1 AND id = $2`,
    [
      ...[sql.tenant, sessionId, id, SEALED.fileName.seal(sql, id, name), size],
      ...[SEALED.fileDigest.seal(sql, id, sha256), [...keptIds, id]],
    ],
  );
}
