import type { Attributes, ListQuery } from '@bx/contract';
import { IS_LIVE, ofPerson } from '@bx/journal';
import { Any, IsNull, Not, SEALED, type Sql } from '@bx/runtime';
import { ApiKeyEntity } from './api-key.entity.js';

export interface KeyRow
  extends
    Pick<ApiKeyEntity, 'id' | 'seq' | 'subject' | 'roles' | 'source' | 'madeBy'>,
    Pick<
      ApiKeyEntity,
      'label' | 'prefix' | 'createdAt' | 'lastUsedAt' | 'revokedAt' | 'expiresAt'
    > {
  attributes: Attributes;
  /** By the database's clock, which also decides for running work. */
  hasExpired: boolean;
  aliases: string[];
  makerAliases: string[];
}

export interface HashedKey {
  subject: string;
  label?: string;
  roles: string[];
  attributes?: Attributes;
  expiresAt?: string;
  secretSha256: Buffer;
}

const USE_NOTED_EVERY_MS = 60_000;

const aliasesOf = (names: string): string =>
  `ARRAY(SELECT alias FROM aliases a WHERE a.tenant = api_keys.tenant AND a.name = ANY (${names}))`;

export const COLUMNS = `id, seq, subject, roles, source, created_at, revoked_at, ${SEALED.attributes.of()},
  expires_at, (expires_at <= now()) IS TRUE AS has_expired, made_by, label, prefix, last_used_at,
  ${aliasesOf('ARRAY[subject]')} AS aliases, ${aliasesOf('made_by')} AS maker_aliases`;

/** Makes the table agree with the config file. A revoked key is kept, so that it stays revoked. */
export async function syncConfigured(sql: Sql, keys: HashedKey[]): Promise<void> {
  for (const { subject, label, roles, attributes, expiresAt, secretSha256 } of keys) {
    await sql.query(
      `INSERT INTO api_keys (tenant, subject, roles, secret_sha256, sealed_attributes, expires_at,
         label, source)
       VALUES ($1, $2, $3, $4, $5, $6, $7, 'config')
       ON CONFLICT (tenant, secret_sha256)
         DO UPDATE SET subject = $2, roles = $3, sealed_attributes = $5, expires_at = $6, label = $7`,
      [
        sql.tenant,
        subject,
        roles,
        secretSha256,
        sealAttributes(sql, attributes),
        momentOf(expiresAt),
        label,
      ],
    );
  }
  await sql.repository(ApiKeyEntity).delete({
    tenant: sql.tenant,
    source: 'config',
    revokedAt: IsNull(),
    secretSha256: Not(Any(keys.map((key) => key.secretSha256))),
  });
}

export async function insert(
  sql: Sql,
  id: string,
  key: HashedKey & { madeBy: string[]; prefix: string },
): Promise<void> {
  const { subject, label, prefix, roles, secretSha256, attributes, expiresAt, madeBy } = key;
  await sql.repository(ApiKeyEntity).insert({
    id,
    tenant: sql.tenant,
    source: 'api',
    subject,
    label,
    prefix,
    roles,
    secretSha256,
    sealedAttributes: sealAttributes(sql, attributes),
    madeBy,
    expiresAt: momentOf(expiresAt),
  });
}

/** Row rules compare attributes with fields of records, so they are business values too. */
export function sealAttributes(sql: Sql, attributes: Attributes = {}): Buffer {
  return SEALED.attributes.seal(sql, sql.tenant, attributes);
}

/** Postgres would read a bare date in the server's own zone. */
function momentOf(text: string | undefined): Date | undefined {
  return text === undefined ? undefined : new Date(text);
}

export async function findBySecret(sql: Sql, secretSha256: Buffer): Promise<KeyRow | undefined> {
  const [row] = await sql.query<KeyRow>(
    `SELECT ${COLUMNS} FROM api_keys WHERE tenant = $1 AND secret_sha256 = $2`,
    [sql.tenant, secretSha256],
  );
  return row;
}

export async function find(sql: Sql, id: string): Promise<KeyRow | undefined> {
  const [row] = await sql.query<KeyRow>(
    `SELECT ${COLUMNS} FROM api_keys WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  return row;
}

/** Writes at most once a minute. It never waits for a lock, nor shuts readers out of a full database. */
export async function noteUse(sql: Sql, key: KeyRow): Promise<void> {
  const isNoted = Date.now() - (key.lastUsedAt?.getTime() ?? 0) < USE_NOTED_EVERY_MS;
  if (isNoted || key.revokedAt || key.hasExpired) return;
  await sql
    .query(
      `UPDATE api_keys SET last_used_at = now() WHERE id = (
       SELECT id FROM api_keys WHERE tenant = $1 AND id = $2 FOR NO KEY UPDATE SKIP LOCKED)`,
      [sql.tenant, key.id],
    )
    .catch(() => undefined);
}

/** The keys of these people, under any of their names, whether or not they still work. */
export function listOf(sql: Sql, subjects: string[]): Promise<KeyRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM api_keys WHERE tenant = $1 AND subject = ANY (
       $2::text[] || ARRAY(SELECT alias FROM aliases WHERE tenant = $1 AND name = ANY ($2)))`,
    [sql.tenant, subjects],
  );
}

/** The subject under which a person is kept, given that or another of their provider's names for them. */
export async function subjectNamed(sql: Sql, name: string): Promise<string> {
  const [row] = await sql.query<{ subject: string }>(
    `SELECT k.subject FROM aliases a JOIN api_keys k ON k.id = a.person_id
     WHERE a.tenant = $1 AND a.name = $2
       AND NOT EXISTS (SELECT FROM api_keys WHERE tenant = $1 AND subject = $2)
     ORDER BY k.seq LIMIT 1`,
    [sql.tenant, name],
  );
  return row?.subject ?? name;
}

/** The hashes, in hex, of revoked keys that are in the config file or once were. */
export async function listRevokedConfigured(sql: Sql): Promise<{ hash: string }[]> {
  const revoked = await sql
    .repository(ApiKeyEntity)
    .findBy({ tenant: sql.tenant, source: 'config', revokedAt: Not(IsNull()) });
  return revoked.map(({ secretSha256 }) => ({ hash: secretSha256.toString('hex') }));
}

export function listLiveAdmins(sql: Sql): Promise<Pick<KeyRow, 'id' | 'expiresAt'>[]> {
  return sql.query(
    `SELECT id, expires_at FROM api_keys k WHERE tenant = $1 AND 'admin' = ANY (roles) AND ${IS_LIVE}`,
    [sql.tenant],
  );
}

export function list(sql: Sql, { cursor, limit }: ListQuery): Promise<KeyRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM api_keys WHERE tenant = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
    [sql.tenant, cursor ?? 0, limit + 1],
  );
}

/** False if it was revoked already. */
export async function revoke(sql: Sql, id: string): Promise<boolean> {
  const { affected } = await sql
    .repository(ApiKeyEntity)
    .update({ tenant: sql.tenant, id, revokedAt: IsNull() }, { revokedAt: () => 'now()' });
  return affected === 1;
}

/** Asks the open runs and cells of every key or person whose access has ended to stop. */
export async function cancelWorkOfLapsed(sql: Sql): Promise<void> {
  const cancel = (table: string): string =>
    `UPDATE ${table} work SET cancel_requested = true
     WHERE tenant = $1 AND ended_at IS NULL AND NOT cancel_requested
       AND (NOT EXISTS (SELECT FROM api_keys k WHERE k.id = work.key_id AND ${IS_LIVE}) OR EXISTS (
         SELECT FROM sessions s WHERE s.id = work.session_id AND s.on_behalf_of IS NOT NULL
           AND NOT EXISTS (${ofPerson('', '$1', 's.on_behalf_of')})))`;
  await sql.query(`WITH stopped AS (${cancel('runs')}) ${cancel('cells')}`, [sql.tenant]);
}

export async function reinstate(sql: Sql, id: string): Promise<void> {
  await sql
    .repository(ApiKeyEntity)
    .update({ tenant: sql.tenant, id, source: 'oidc' }, { revokedAt: null });
}
