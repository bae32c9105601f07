import { BxError } from '@bx/contract';
import type { Sql } from '@bx/runtime';

export { joinLastFailure } from './statements/join-last-failure.js';
export { latestInSeries } from './statements/latest-in-series.js';

/** A caller's key may be an invoice's number. The MCP server's are hashes, and are read in order. */
const KEYED_ALREADY = /^mcp1[\da-f]{64}x\d{9}$/;

export interface Claim {
  subject: string;
  key: string;
  requestSha256: Buffer;
}

export function requestHash({ sealer }: Sql, requestSha256: Buffer): Buffer {
  return Buffer.from(sealer.hash(requestSha256), 'hex');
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
  const storedKey = KEYED_ALREADY.test(key) ? key : sql.sealer.hash(key);
  const asked = [sql.tenant, subject, storedKey, requestHash(sql, requestSha256)];
  const inserted = await sql.query(
    `INSERT INTO idempotency_keys (tenant, subject, key, request_hash, resource_id)
     VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING key`,
    [...asked, resourceId],
  );
  if (inserted.length > 0) return undefined;

  const [earlier] = await sql.query<{ resourceId: string }>(
    `SELECT resource_id FROM idempotency_keys
     WHERE tenant = $1 AND subject = $2 AND key = $3 AND request_hash = $4`,
    asked,
  );
  if (earlier) return earlier.resourceId;
  const message = 'This Idempotency-Key was already used for a different request.';
  throw new BxError('idempotency_key_reused', message);
}
