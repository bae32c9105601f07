import type { Metadata } from '@bx/contract';
import { SEALED, type Sql } from '@bx/runtime';
import { MetadataEntity } from './metadata.entity.js';

export async function insert(sql: Sql, ownerId: string, pairs?: Metadata | null): Promise<void> {
  if (!pairs) return;
  await sql.query(
    `WITH owner AS (INSERT INTO metadata (tenant, owner_id, sealed_pairs) VALUES ($1, $2, $3))
     INSERT INTO metadata_terms (tenant, owner_id, term) SELECT $1, $2, unnest($4::text[])`,
    [sql.tenant, ownerId, SEALED.metadata.seal(sql, ownerId, pairs), termsOf(sql, pairs)],
  );
}

export async function find(sql: Sql, ownerId: string): Promise<Metadata | undefined> {
  const row = await sql.repository(MetadataEntity).findOneBy({ tenant: sql.tenant, ownerId });
  return row ? SEALED.metadata.open(sql, ownerId, row.sealedPairs) : undefined;
}

export async function remove(sql: Sql, ownerIds: string[]): Promise<void> {
  await sql.query('DELETE FROM metadata WHERE tenant = $1 AND owner_id = ANY ($2)', [
    sql.tenant,
    ownerIds,
  ]);
}

/** For a select list. The row then has `metadata`, or null there. */
export function of(table: string): string {
  return `(SELECT ${SEALED.metadata.of()} FROM metadata WHERE owner_id = ${table}.id) AS "metadata sealed"`;
}

/** A value counts as its text, since that is all that a query string can give. */
export function termsOf({ sealer }: Sql, pairs: Metadata = {}): string[] {
  return Object.entries(pairs).map(([key, value]) =>
    sealer.hash(JSON.stringify(['metadata', key, String(value)])),
  );
}

/**
 * The condition that a row of the tenant $1 has all of these pairs, whose terms are in a parameter.
 * A search is a statement of its own, so that it is planned to start from the index of terms.
 */
export function hasAll(pairs: Metadata | undefined, terms: `$${number}`): string {
  if (Object.keys(pairs ?? {}).length === 0) return `cardinality(${terms}::text[]) = 0`;
  return `id IN (
    SELECT owner_id FROM metadata_terms WHERE tenant = $1 AND term = ANY (${terms}::text[])
    GROUP BY owner_id HAVING count(*) = cardinality(${terms}))`;
}

/** What bears on an event: its run's over its session's, and for a subagent, both over its root's. */
export async function about(
  sql: Sql,
  { scheduleId, sessionId, runId }: { scheduleId?: string; sessionId?: string; runId?: string },
): Promise<Metadata | undefined> {
  const rows = await sql.query<{ pairs: Metadata }>(
    `SELECT ${SEALED.metadata.of()} FROM unnest(ARRAY[$2::uuid,
       (SELECT root_id FROM sessions WHERE id = $3 AND parent_session_id IS NOT NULL),
       (SELECT tree_id FROM runs WHERE id = $4), $3, $4
     ]) WITH ORDINALITY AS owners (owner_id, place) JOIN metadata USING (owner_id)
     WHERE tenant = $1 ORDER BY place`,
    [sql.tenant, scheduleId, sessionId, runId],
  );
  if (rows.length === 0) return undefined;
  return Object.fromEntries(rows.flatMap(({ pairs }) => Object.entries(pairs)));
}
