import type { ListQuery } from '@bx/contract';
import {
  type FindManyOptions,
  IsNull,
  LessThan,
  lockUntilCommit,
  Not,
  type Sql,
} from '@bx/runtime';
import { ScriptEntity } from './script.entity.js';

const FORMAT = 1;

export interface ScriptRow
  extends
    Pick<ScriptEntity, 'id' | 'seq' | 'name' | 'version' | 'subject' | 'agent' | 'createdAt'>,
    Partial<Pick<ScriptEntity, 'runId' | 'sessionId'>> {
  sealedContent: Buffer;
}

/** Among the versions that are not deleted. */
function select(sql: Sql, options: FindManyOptions<ScriptEntity>): Promise<ScriptRow[]> {
  const where = { ...options.where, tenant: sql.tenant, sealedContent: Not(IsNull()) };
  return sql.repository(ScriptEntity).find({ ...options, where }) as Promise<ScriptRow[]>;
}

/** `late-orders`, `late_orders` and `lateOrders` are one script. */
function keyOf(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '').replaceAll('\0', ' ');
}

/** Holds the tenant's script names until the transaction ends. */
export async function lockNames(sql: Sql): Promise<void> {
  await lockUntilCommit(sql, `scripts ${sql.tenant}`);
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
  const where = { nameKey: keyOf(name), ...(version === undefined ? {} : { version }) };
  return (await select(sql, { where, order: { version: 'DESC' }, take: 1 }))[0];
}

export async function findById(sql: Sql, id: string): Promise<ScriptRow | undefined> {
  return (await select(sql, { where: { id } }))[0];
}

/** Who saved the first version that is not deleted. */
export async function ownerOf(sql: Sql, name: string): Promise<string | undefined> {
  const [first] = await select(sql, {
    where: { nameKey: keyOf(name) },
    order: { version: 'ASC' },
    take: 1,
  });
  return first?.subject;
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
  const where = { isLatest: true, seq: LessThan(Number(cursor ?? Number.MAX_SAFE_INTEGER)) };
  return select(sql, { where, order: { seq: 'DESC' }, take: limit + 1 });
}

export function listVersions(sql: Sql, name: string, page: ListQuery): Promise<ScriptRow[]> {
  const where = {
    nameKey: keyOf(name),
    seq: LessThan(Number(page.cursor ?? Number.MAX_SAFE_INTEGER)),
  };
  return select(sql, { where, order: { seq: 'DESC' }, take: page.limit + 1 });
}

export async function remove(sql: Sql, name: string): Promise<void> {
  await sql
    .repository(ScriptEntity)
    .update({ tenant: sql.tenant, nameKey: keyOf(name) }, { sealedContent: null });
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
