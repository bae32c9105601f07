import { randomUUID } from 'node:crypto';
import type { Caller } from '@bx/policy';
import type { Database, Sql } from '@bx/runtime';
import * as idempotencyKeys from '../tables/idempotency-keys.js';

/** A request that carried an Idempotency-Key. */
export type IdempotentRequest = Omit<idempotencyKeys.Claim, 'subject'>;

/**
 * Creates a resource in a transaction, unless the same request has already created one. `create`
 * must use the `sql` it is given and no other connection, or a busy pool would deadlock.
 */
export async function createOnce<T>(
  db: Database,
  { tenant, subject }: Caller,
  request: IdempotentRequest | undefined,
  create: (sql: Sql, id: string) => Promise<T>,
  { isOneStatement = false } = {},
): Promise<{ id: string; created?: T }> {
  const id = randomUUID();
  if (isOneStatement && !request) return { id, created: await create(db.tenant(tenant), id) };
  return db.transaction(tenant, async (sql) => {
    const earlier = request && (await idempotencyKeys.claim(sql, { ...request, subject }, id));
    return earlier ? { id: earlier } : { id, created: await create(sql, id) };
  });
}
