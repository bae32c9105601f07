import { BxError } from '@bx/contract';
import { outage, primaryUrl } from '@bx/runtime';
import pg from 'pg';

/** Runs queries that can see every tenant's rows. */
export interface OwnerSql {
  query<Row = never>(text: string, values?: unknown[]): Promise<Row[]>;
}

/** For maintenance commands. Any other user would see no rows, and take that for nothing to do. */
export async function asOwner<T>(url: string, work: (sql: OwnerSql) => Promise<T>): Promise<T> {
  const connectionString = await primaryUrl(url);
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: 5000 });
  client.on('error', () => undefined);
  await client.connect().catch((cause: unknown) => {
    throw outage(cause);
  });
  const sql: OwnerSql = {
    query: async <Row>(text: string, values?: unknown[]) =>
      (await client.query(text, values)).rows as Row[],
  };
  try {
    const limited = await sql.query(`SELECT WHERE row_security_active('sessions')`);
    if (limited.length === 0) return await work(sql);
    const message = 'DATABASE_URL must name the user who runs `bx migrate`, and owns the tables.';
    throw new BxError('forbidden', message);
  } finally {
    await client.end();
  }
}
