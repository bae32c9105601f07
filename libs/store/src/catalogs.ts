import { createHash } from 'node:crypto';
import type { Sql } from './database.js';

const FORMAT = 1;

/** A catalog's version is the hash of its content, so proxies that agree publish one row. */
export async function publish(sql: Sql, operations: unknown[]): Promise<void> {
  const body = JSON.stringify(operations);
  await sql.query(
    `INSERT INTO catalogs (tenant, version, format, operations) VALUES ($1, $2, ${FORMAT}, $3)
     ON CONFLICT (tenant, version) DO UPDATE SET published_at = now()`,
    [sql.tenant, createHash('sha256').update(body).digest('hex'), body],
  );
}

/** The newest catalog. Its operations are left out if the caller already has that version. */
export async function latest<Operation>(
  sql: Sql,
  knownVersion = '',
): Promise<{ version: string; operations: Operation[] | null } | undefined> {
  const [row] = await sql.query<{ version: string; operations: Operation[] | null }>(
    `SELECT version, CASE WHEN version <> $2 THEN operations END AS operations
     FROM catalogs WHERE tenant = $1 ORDER BY published_at DESC LIMIT 1`,
    [sql.tenant, knownVersion],
  );
  return row;
}
