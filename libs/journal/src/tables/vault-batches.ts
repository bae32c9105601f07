import type { VaultEntry } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import type { VaultBatchEntity } from './vault.entity.js';

export async function insert(
  sql: Sql,
  { id, sessionId, sealedEntries }: Omit<VaultBatchEntity, 'tenant'>,
  entries: VaultEntry[],
): Promise<void> {
  await sql.query(
    `WITH batch AS (
       INSERT INTO vault_batches (tenant, id, session_id, sealed_entries) VALUES ($1, $2, $3, $4)
     )
     INSERT INTO vault_tokens (tenant, batch_id, hash, family)
     SELECT $1, $2, * FROM unnest($5::bigint[], $6::text[])`,
    [
      ...[sql.tenant, id, sessionId, sealedEntries],
      entries.map(({ token }) => hashOf(token)),
      entries.map(({ family }) => family),
    ],
  );
}

/** One batch for each family in which each token has been given out. */
export function listHolding(sql: Sql, tokens: string[]): Promise<{ id: string }[]> {
  return sql.query(
    `SELECT DISTINCT id FROM (
       SELECT DISTINCT ON (hash, family) batch_id AS id FROM vault_tokens
       WHERE tenant = $1 AND hash = ANY ($2::bigint[]) ORDER BY hash, family, batch_id
     ) holders`,
    [sql.tenant, tokens.map(hashOf)],
  );
}

export async function sealedEntries(sql: Sql, id: string): Promise<Buffer | undefined> {
  const [row] = await sql.query<{ sealedEntries: Buffer }>(
    'SELECT sealed_entries FROM vault_batches WHERE tenant = $1 AND id = $2',
    [sql.tenant, id],
  );
  return row?.sealedEntries;
}

/** A token's last sixteen digits, as a bigint. */
function hashOf(token: string): string {
  return BigInt.asIntN(64, BigInt(`0x${token.slice(-16)}`)).toString();
}
