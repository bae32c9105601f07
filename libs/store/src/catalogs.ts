import { createHash } from 'node:crypto';
import type { Sql } from './database.js';

const FORMAT = 2;

/** Hundreds of operations may share a result's shape or a glossary, so each value is kept once. */
interface Packed {
  values: unknown[];
  operations: Record<string, number>[];
}

/** A catalog's version is the hash of its content, so proxies that agree publish one row. */
export async function publish(sql: Sql, operations: object[]): Promise<void> {
  const body = pack(operations);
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
  const [row] = await sql.query<{ version: string; format: number; operations: unknown }>(
    `SELECT version, format, CASE WHEN version <> $2 THEN operations END AS operations
     FROM catalogs WHERE tenant = $1 ORDER BY published_at DESC LIMIT 1`,
    [sql.tenant, knownVersion],
  );
  if (!row) return undefined;
  const isPacked = row.format === FORMAT && row.operations;
  const operations = isPacked ? unpack(row.operations as Packed) : row.operations;
  return { version: row.version, operations: operations as Operation[] | null };
}

function pack(operations: object[]): string {
  const places = new Map<string, number>();
  const placeOf = (value: unknown): number => {
    const text = JSON.stringify(value);
    if (!places.has(text)) places.set(text, places.size);
    return places.get(text) ?? 0;
  };
  const packed = operations.map((operation) =>
    Object.fromEntries(
      Object.entries(operation)
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => [key, placeOf(value)]),
    ),
  );
  return `{"values":[${[...places.keys()].join(',')}],"operations":${JSON.stringify(packed)}}`;
}

function unpack({ values, operations }: Packed): object[] {
  return operations.map((operation) =>
    Object.fromEntries(Object.entries(operation).map(([key, place]) => [key, values[place]])),
  );
}
