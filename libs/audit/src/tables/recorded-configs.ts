// As SQL, since every role asks at its start, and a worker has no other use for TypeORM.

import type { Role } from '@bx/config';
import type { Sql } from '@bx/runtime';

export function listTenants(sql: Sql): Promise<{ role: Role; name: string }[]> {
  return sql.query('SELECT role, name FROM configured_tenants');
}

export async function addTenants(sql: Sql, roles: readonly Role[], names: string[]): Promise<void> {
  await sql.query(
    `INSERT INTO configured_tenants
     SELECT * FROM unnest($1::text[]) role, unnest($2::text[]) name ORDER BY 1, 2
     ON CONFLICT DO NOTHING`,
    [roles, names],
  );
}

export async function sealedParts(sql: Sql): Promise<Buffer | undefined> {
  const [row] = await sql.query<{ sealedParts: Buffer }>(
    'SELECT sealed_parts FROM recorded_configs WHERE tenant = $1',
    [sql.tenant],
  );
  return row?.sealedParts;
}

export async function store(sql: Sql, sealed: Buffer): Promise<void> {
  await sql.query(
    `INSERT INTO recorded_configs VALUES ($1, $2)
     ON CONFLICT (tenant) DO UPDATE SET sealed_parts = excluded.sealed_parts`,
    [sql.tenant, sealed],
  );
}
