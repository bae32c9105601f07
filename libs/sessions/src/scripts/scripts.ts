import type { ListQuery } from '@bx/contract';
import type { Sql } from '@bx/runtime';

const FORMAT = 1;

export interface ScriptRow {
  id: string;
  seq: number;
  name: string;
  version: number;
  subject: string;
  agent: string;
  runId?: string | null;
  sessionId?: string | null;
  sealedContent: Buffer;
  createdAt: Date;
}

const SELECT = `SELECT id, seq, name, version, subject, agent, run_id, sealed_content, created_at,
    (SELECT session_id FROM runs WHERE id = s.run_id)
  FROM scripts s WHERE tenant = $1 AND sealed_content IS NOT NULL`;

/** `late-orders`, `late_orders` and `lateOrders` are one script. */
function keyOf(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '').replaceAll('\0', ' ');
}

/** Holds the tenant's script names until the transaction ends. */
export async function lockNames(sql: Sql): Promise<void> {
  await sql.query(`SELECT pg_advisory_xact_lock(hashtextextended('scripts ' || $1, 0))`, [
    sql.tenant,
  ]);
}

/** Resolves to the version that it was given. */
export async function insert(
  sql: Sql,
  script: Omit<ScriptRow, 'seq' | 'version' | 'createdAt'>,
): Promise<number> {
  const { id, name, subject, agent, runId, sealedContent } = script;
  const [row] = await sql.query<{ version: number }>(
    `INSERT INTO scripts (tenant, name_key, id, name, subject, agent, run_id, sealed_content, format,
       version)
     SELECT $1, $2, $3, $4, $5, $6, $7, $8, ${FORMAT}, coalesce(max(version), 0) + 1
     FROM scripts WHERE tenant = $1 AND name_key = $2 RETURNING version`,
    [sql.tenant, keyOf(name), id, name, subject, agent, runId, sealedContent],
  );
  return row?.version ?? 1;
}

export async function find(
  sql: Sql,
  name: string,
  version?: number,
): Promise<ScriptRow | undefined> {
  const [row] = await sql.query<ScriptRow>(
    `${SELECT} AND name_key = $2 AND ($3::integer IS NULL OR version = $3)
     ORDER BY version DESC LIMIT 1`,
    [sql.tenant, keyOf(name), version],
  );
  return row;
}

export async function findById(sql: Sql, id: string): Promise<ScriptRow | undefined> {
  const [row] = await sql.query<ScriptRow>(`${SELECT} AND id = $2`, [sql.tenant, id]);
  return row;
}

/** Who saved the first version that is not deleted. */
export async function ownerOf(sql: Sql, name: string): Promise<string | undefined> {
  const [row] = await sql.query<ScriptRow>(`${SELECT} AND name_key = $2 ORDER BY version LIMIT 1`, [
    sql.tenant,
    keyOf(name),
  ]);
  return row?.subject;
}

export async function listNames(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ name: string }>(
    `SELECT DISTINCT ON (name_key) name FROM scripts
     WHERE tenant = $1 AND sealed_content IS NOT NULL ORDER BY name_key, version DESC`,
    [sql.tenant],
  );
  return rows.map(({ name }) => name);
}

/** Newest first. */
export function listLatest(sql: Sql, { cursor, limit }: ListQuery): Promise<ScriptRow[]> {
  return sql.query(
    `${SELECT} AND seq < $2 AND NOT EXISTS (
       SELECT FROM scripts WHERE tenant = $1 AND name_key = s.name_key AND version > s.version
         AND sealed_content IS NOT NULL
     ) ORDER BY seq DESC LIMIT $3`,
    [sql.tenant, cursor ?? Number.MAX_SAFE_INTEGER, limit + 1],
  );
}

export function listVersions(sql: Sql, name: string, page: ListQuery): Promise<ScriptRow[]> {
  return sql.query(`${SELECT} AND name_key = $2 AND seq < $3 ORDER BY seq DESC LIMIT $4`, [
    sql.tenant,
    keyOf(name),
    page.cursor ?? Number.MAX_SAFE_INTEGER,
    page.limit + 1,
  ]);
}

export async function remove(sql: Sql, name: string): Promise<void> {
  await sql.query('UPDATE scripts SET sealed_content = NULL WHERE tenant = $1 AND name_key = $2', [
    sql.tenant,
    keyOf(name),
  ]);
}

/** Resolves to the versions that it removed. */
export function removeSavedFrom(
  sql: Sql,
  runIds: string[],
): Promise<Pick<ScriptRow, 'name' | 'version'>[]> {
  return sql.query(
    `UPDATE scripts SET sealed_content = NULL
     WHERE tenant = $1 AND run_id = ANY ($2) AND sealed_content IS NOT NULL RETURNING name, version`,
    [sql.tenant, runIds],
  );
}

/** True from the order on, since an erasure may have to wait before it removes the run's text. */
export async function isSourceErased(sql: Sql, runId: string): Promise<boolean> {
  const rows = await sql.query(
    `SELECT FROM runs r JOIN erasures e USING (session_id)
     WHERE r.tenant = $1 AND r.id = $2 AND r.created_at >= e.since`,
    [sql.tenant, runId],
  );
  return rows.length > 0;
}
