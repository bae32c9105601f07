import type { Attributes, Key, ListQuery } from '@bx/api';
import type { Sql } from './database.js';

export interface KeyRow {
  id: string;
  seq: number;
  subject: string;
  roles: string[];
  attributes: Attributes;
  source: Key['source'];
  createdAt: Date;
  revokedAt: Date | null;
}

export interface HashedKey {
  subject: string;
  roles: string[];
  attributes?: Attributes;
  secretSha256: Buffer;
}

export const COLUMNS = 'id, seq, subject, roles, attributes, source, created_at, revoked_at';

/** Makes the table agree with the config file. A revoked key is kept, so that it stays revoked. */
export async function syncConfigured(sql: Sql, keys: HashedKey[]): Promise<void> {
  for (const { subject, roles, attributes, secretSha256 } of keys) {
    await sql.query(
      `INSERT INTO api_keys (tenant, subject, roles, secret_sha256, attributes, source)
       VALUES ($1, $2, $3, $4, $5, 'config')
       ON CONFLICT (tenant, secret_sha256) DO UPDATE SET subject = $2, roles = $3, attributes = $5`,
      [sql.tenant, subject, roles, secretSha256, attributes ?? {}],
    );
  }
  await sql.query(
    `DELETE FROM api_keys
     WHERE tenant = $1 AND source = 'config' AND revoked_at IS NULL AND secret_sha256 <> ALL ($2)`,
    [sql.tenant, keys.map((key) => key.secretSha256)],
  );
}

export async function insert(sql: Sql, id: string, key: HashedKey): Promise<void> {
  await sql.query(
    `INSERT INTO api_keys (id, tenant, subject, roles, secret_sha256, attributes, source)
     VALUES ($1, $2, $3, $4, $5, $6, 'api')`,
    [id, sql.tenant, key.subject, key.roles, key.secretSha256, key.attributes ?? {}],
  );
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

export function listLiveOf(sql: Sql, subjects: string[]): Promise<KeyRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM api_keys WHERE tenant = $1 AND subject = ANY ($2) AND revoked_at IS NULL`,
    [sql.tenant, subjects],
  );
}

export function list(sql: Sql, { cursor, limit }: ListQuery): Promise<KeyRow[]> {
  return sql.query(
    `SELECT ${COLUMNS} FROM api_keys WHERE tenant = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
    [sql.tenant, cursor ?? 0, limit + 1],
  );
}

export async function revoke(sql: Sql, id: string): Promise<void> {
  await sql.query(
    'UPDATE api_keys SET revoked_at = now() WHERE tenant = $1 AND id = $2 AND revoked_at IS NULL',
    [sql.tenant, id],
  );
}

/** Asks the open runs and cells of every key that was revoked or removed to stop. */
export async function cancelWorkOfLapsed(sql: Sql): Promise<void> {
  const cancel = (table: string): string =>
    `UPDATE ${table} work SET cancel_requested = true
     WHERE tenant = $1 AND ended_at IS NULL AND NOT cancel_requested
       AND NOT EXISTS (SELECT FROM api_keys k WHERE k.id = work.key_id AND k.revoked_at IS NULL)`;
  await sql.query(`WITH stopped AS (${cancel('runs')}) ${cancel('cells')}`, [sql.tenant]);
}

export async function reinstate(sql: Sql, id: string): Promise<void> {
  await sql.query(
    `UPDATE api_keys SET revoked_at = NULL WHERE tenant = $1 AND id = $2 AND source = 'oidc'`,
    [sql.tenant, id],
  );
}
