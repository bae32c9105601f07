import { SEALED, type Sql } from '@bx/runtime';

export interface ArtifactRow {
  id: string;
  name: string;
  mediaType: string;
}

type Owned = ArtifactRow & { subject: string; sessionId: string };

export async function insert(
  sql: Sql,
  cellId: string,
  { id, name, mediaType }: ArtifactRow,
): Promise<void> {
  await sql.query(
    `INSERT INTO artifacts (tenant, cell_id, id, sealed_name, media_type, sealed_bytes)
     VALUES ($1, $2, $3, $4, $5, '') ON CONFLICT DO NOTHING`,
    [sql.tenant, cellId, id, SEALED.artifactName.seal(sql, id, name), mediaType],
  );
}

export async function find(sql: Sql, id: string): Promise<Owned | undefined> {
  const [row] = await sql.query<Owned>(
    `SELECT a.id, ${SEALED.artifactName.of('a')}, a.media_type, s.subject, c.session_id
     FROM artifacts a JOIN cells c ON c.id = a.cell_id JOIN sessions s ON s.id = c.session_id
     WHERE a.tenant = $1 AND a.id = $2`,
    [sql.tenant, id],
  );
  return row;
}

export async function ofCell(sql: Sql, cellId: string): Promise<ArtifactRow[]> {
  const rows = await sql.query<ArtifactRow>(
    `SELECT id, ${SEALED.artifactName.of()}, media_type FROM artifacts
     WHERE tenant = $1 AND cell_id = $2`,
    [sql.tenant, cellId],
  );
  return rows.sort((a, b) => (a.name < b.name ? -1 : 1));
}
