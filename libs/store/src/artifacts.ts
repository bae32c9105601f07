import pg from 'pg';
import type { Sql } from './database.js';

export interface ArtifactRow {
  id: string;
  name: string;
  mediaType: string;
  /** 1: the bytes as they are. 2: sealed. */
  format: number;
}

type Owned = ArtifactRow & { subject: string; sessionId: string };

export async function insert(
  sql: Sql,
  cellId: string,
  { id, name, mediaType, format }: ArtifactRow,
  stored: Buffer,
): Promise<void> {
  await sql.query(
    `INSERT INTO artifacts (tenant, cell_id, id, name, media_type, format, bytes)
     VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
    [sql.tenant, cellId, id, name, mediaType, format, stored],
  );
}

export async function find(sql: Sql, id: string): Promise<Owned | undefined> {
  const [row] = await sql.query<Owned>(
    `SELECT a.id, a.name, a.media_type, a.format, s.subject, c.session_id
     FROM artifacts a JOIN cells c ON c.id = a.cell_id JOIN sessions s ON s.id = c.session_id
     WHERE a.tenant = $1 AND a.id = $2`,
    [sql.tenant, id],
  );
  return row;
}

export function ofCell(sql: Sql, cellId: string): Promise<ArtifactRow[]> {
  return sql.query(
    `SELECT id, name, media_type, format FROM artifacts
     WHERE tenant = $1 AND cell_id = $2 ORDER BY name`,
    [sql.tenant, cellId],
  );
}

export function storedBytes(sql: Sql, id: string): Promise<Buffer> {
  const key = [sql.tenant, id].map(pg.escapeLiteral).join(', ');
  return sql.bytes(`SELECT bytes FROM artifacts WHERE (tenant, id) = (${key})`);
}
