import { Batches } from './batches.js';
import type { Database, Sql } from './database.js';

const MAX_ROWS = 100;
export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** SQL that runs `select` for each id in `$2`, as `wanted`. Its plan is that of a single look-up. */
export function eachOf(select: string): string {
  return `SELECT found.* FROM unnest((SELECT $2::uuid[])) wanted, LATERAL (${select} LIMIT 1) found`;
}

/** Reads rows by id. Hundreds of waiters look each second, and share a few queries. */
export class Lookups<Row extends { id: string }> {
  private readonly batches: Batches<string, Row | undefined>;

  constructor(db: Database, findMany: (sql: Sql, ids: string[]) => Promise<Row[]>) {
    const read = async (tenant: string, ids: string[]): Promise<(Row | undefined)[]> => {
      const rows = new Map((await findMany(db.tenant(tenant), ids)).map((row) => [row.id, row]));
      return ids.map((id) => rows.get(id.toLowerCase()));
    };
    this.batches = new Batches(read, () => MAX_ROWS);
  }

  async find(tenant: string, id: string): Promise<Row | undefined> {
    // Postgres would refuse the whole batch.
    return UUID.test(id) ? this.batches.add(tenant, id) : undefined;
  }
}
