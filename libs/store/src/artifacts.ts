import type { Sql } from './database.js';

/** The bytes are stored as they are. */
const FORMAT = 1;

export interface Artifact {
  id: string;
  name: string;
  mediaType: string;
  bytes: Buffer;
}

export async function insert(sql: Sql, cellId: string, artifact: Artifact): Promise<void> {
  await sql.query(
    `INSERT INTO artifacts (tenant, cell_id, id, name, media_type, bytes, format)
     VALUES ($1, $2, $3, $4, $5, $6, ${FORMAT}) ON CONFLICT DO NOTHING`,
    [sql.tenant, cellId, artifact.id, artifact.name, artifact.mediaType, artifact.bytes],
  );
}

export async function find(
  sql: Sql,
  id: string,
): Promise<(Artifact & { subject: string; sessionId: string }) | undefined> {
  const [row] = await sql.query<Artifact & { subject: string; sessionId: string }>(
    `SELECT a.id, a.name, a.media_type, a.bytes, s.subject, c.session_id
     FROM artifacts a JOIN cells c ON c.id = a.cell_id JOIN sessions s ON s.id = c.session_id
     WHERE a.tenant = $1 AND a.id = $2`,
    [sql.tenant, id],
  );
  return row;
}
