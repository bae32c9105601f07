import { BxError } from '@bx/errors';
import type { Sql } from './database.js';

export interface Claim {
  subject: string;
  key: string;
  requestSha256: Buffer;
}

/**
 * Ties a key to the resource about to be created, in the transaction that creates it. If the key
 * was used before, returns the resource that it created then.
 */
export async function claim(
  sql: Sql,
  { subject, key, requestSha256 }: Claim,
  resourceId: string,
): Promise<string | undefined> {
  const inserted = await sql.query(
    `INSERT INTO idempotency_keys (tenant, subject, key, request_sha256, resource_id)
     VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING key`,
    [sql.tenant, subject, key, requestSha256, resourceId],
  );
  if (inserted.length > 0) return undefined;

  const [earlier] = await sql.query<{ resourceId: string }>(
    `SELECT resource_id FROM idempotency_keys
     WHERE tenant = $1 AND subject = $2 AND key = $3 AND request_sha256 = $4`,
    [sql.tenant, subject, key, requestSha256],
  );
  if (earlier) return earlier.resourceId;
  const message = 'This Idempotency-Key was already used for a different request.';
  throw new BxError('idempotency_key_reused', message);
}
