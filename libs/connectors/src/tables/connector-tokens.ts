import { Lease, type Sql } from '@bx/runtime';

export interface TokenRow {
  version: number;
  sealed: Buffer | null;
}

/** The right to refresh. The row's version names the holder. */
const right = new Lease('token', 'leased_until', { isNullable: true });

/** A chain that has never been refreshed is at version 0. */
export async function find(sql: Sql, id: string): Promise<TokenRow> {
  const [row] = await sql.query<TokenRow>(
    `SELECT version, sealed FROM connector_tokens WHERE tenant = $1 AND id = $2`,
    [sql.tenant, id],
  );
  return row ?? { version: 0, sealed: null };
}

/** The right to refresh, if nobody has it and the token is still the one that was seen. */
export async function lease(
  sql: Sql,
  id: string,
  seenVersion: number,
  ms: number,
): Promise<number | undefined> {
  const [row] = await sql.query<{ version: number }>(
    `INSERT INTO connector_tokens AS token (tenant, id, version, leased_until)
     VALUES ($1, $2, 1, ${right.endAfter('$4')})
     ON CONFLICT (tenant, id)
     DO UPDATE SET version = token.version + 1, ${right.holdFor('$4')}
     WHERE token.version = $3 AND ${right.isFree}
     RETURNING version`,
    [sql.tenant, id, seenVersion, ms],
  );
  return row?.version;
}

/** A late result is still stored, unless a later lease has stored one: no other token works. */
export async function save(sql: Sql, id: string, lease: number, sealed: Buffer): Promise<void> {
  await sql.query(
    `UPDATE connector_tokens
     SET sealed = $4, sealed_under = $3, version = version + 1,
         leased_until = CASE WHEN version <> $3 THEN leased_until END
     WHERE tenant = $1 AND id = $2 AND sealed_under < $3`,
    [sql.tenant, id, lease, sealed],
  );
}

export async function release(sql: Sql, id: string, lease: number): Promise<void> {
  await sql.query(
    `UPDATE connector_tokens SET ${right.release} WHERE tenant = $1 AND id = $2 AND version = $3`,
    [sql.tenant, id, lease],
  );
}
