import { createHash } from 'node:crypto';
import { SEALED, type Sql } from '@bx/runtime';

const FORMAT = 2;

/** Hundreds of operations may share a result's shape or a glossary, so each value is kept once. */
interface Packed {
  values: unknown[];
  operations: Record<string, number>[];
}

/** A catalog's version is the hash of its content, so proxies that agree publish one row. */
export async function publish(sql: Sql, operations: object[]): Promise<void> {
  const packed = pack(operations);
  const version = createHash('sha256').update(JSON.stringify(packed)).digest('hex');
  await sql.query(
    `INSERT INTO catalogs (tenant, version, format, sealed_operations) VALUES ($1, $2, ${FORMAT}, $3)
     ON CONFLICT (tenant, version) DO UPDATE SET published_at = now()`,
    [sql.tenant, version, SEALED.catalog.seal(sql, version, packed)],
  );
}

/** The newest catalog. Its operations are left out if the caller already has that version. */
export async function latest<Operation>(
  sql: Sql,
  knownVersion = '',
): Promise<{ version: string; operations: Operation[] | null } | undefined> {
  const [row] = await sql.query<{ version: string; operations: Packed | null }>(
    `SELECT version, ${SEALED.catalog.of('newest')} FROM (
       SELECT version, CASE WHEN version <> $2 THEN sealed_operations END AS sealed_operations
       FROM catalogs WHERE tenant = $1 ORDER BY published_at DESC LIMIT 1
     ) newest`,
    [sql.tenant, knownVersion],
  );
  if (!row) return undefined;
  const operations = row.operations && unpack(row.operations);
  return { version: row.version, operations: operations as Operation[] | null };
}

function pack(operations: object[]): Packed {
  const values: unknown[] = [];
  const places = new Map<string, number>();
  const placeOf = (value: unknown): number => {
    const text = JSON.stringify(value);
    if (!places.has(text)) places.set(text, values.push(value) - 1);
    return places.get(text) ?? 0;
  };
  const packed = operations.map((operation) =>
    Object.fromEntries(
      Object.entries(operation)
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => [key, placeOf(value)]),
    ),
  );
  return { values, operations: packed };
}

function unpack({ values, operations }: Packed): object[] {
  return operations.map((operation) =>
    Object.fromEntries(Object.entries(operation).map(([key, place]) => [key, values[place]])),
  );
}
