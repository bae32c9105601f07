import { BxError, messageOf } from '@bx/errors';
import { parseJson } from '@bx/json';
import pg from 'pg';
import { copyBytes } from './copy-bytes.js';

const CONNECT_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 15_000;
const POOL_SIZE = 16;

/** SQLSTATE classes that mean the server, not the query, is the trouble. */
const OUTAGE = /^(08|28|3D|53|57|58)/;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.JSON, (text) => parseJson(text, 200));

/** Runs queries that can see one tenant's rows. Result columns come back in camelCase. */
export interface Sql {
  readonly tenant: string;
  query<Row = never>(text: string, values?: unknown[]): Promise<Row[]>;
  /** One large bytea. The statement takes no parameters, so its values must be escaped. */
  bytes(select: string): Promise<Buffer>;
}

/** Every connection acts as the role `bx_app`, so row security holds even for a superuser's URL. */
export class Database {
  private readonly pool: pg.Pool;
  private readonly tenantOf = new WeakMap<pg.PoolClient, string>();

  constructor(url: string) {
    this.pool = new pg.Pool({
      connectionString: url,
      application_name: 'bx',
      max: POOL_SIZE,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      idleTimeoutMillis: 60_000,
      keepAlive: true,
      types,
    });
    // A broken connection is dropped, and the query that next needs one reports the outage.
    this.pool.on('error', () => undefined);
    this.pool.on('connect', (client) => client.on('error', () => undefined));
  }

  /** For the few tables that belong to no tenant. */
  get shared(): Sql {
    return this.tenant('');
  }

  tenant(tenant: string): Sql {
    return {
      tenant,
      query: (text, values) => this.use(tenant, (sql) => sql.query(text, values)),
      bytes: (select) => this.use(tenant, (sql) => sql.bytes(select)),
    };
  }

  transaction<T>(tenant: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.use(tenant, async (sql) => {
      await sql.query('BEGIN');
      try {
        const result = await work(sql);
        await sql.query('COMMIT');
        return result;
      } catch (error) {
        if (!isOutage(error)) await sql.query('ROLLBACK');
        throw error;
      }
    });
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private async use<T>(tenant: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    const client = await this.pool.connect().catch((cause: unknown) => {
      throw outage(cause);
    });
    const sql: Sql = {
      tenant,
      query: (text, values) => run(client, text, values),
      bytes: (select) => copyBytes(client, select).catch(rethrow),
    };
    let broken = false;
    try {
      if (this.tenantOf.get(client) !== tenant) {
        await sql.query(
          `SELECT set_config('role', 'bx_app', false), set_config('bx.tenant', $1, false)`,
          [tenant],
        );
        this.tenantOf.set(client, tenant);
      }
      return await work(sql);
    } catch (error) {
      broken = isOutage(error);
      throw error;
    } finally {
      client.release(broken);
    }
  }
}

export function outage(cause: unknown): BxError {
  const message = `Postgres is unavailable: ${messageOf(cause)}`;
  return new BxError('database_unavailable', message, { cause });
}

/** True if Postgres being down is behind this error, so the same work may succeed later. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof BxError)) return false;
  return error.code === 'database_unavailable' || isOutage(error.cause);
}

const statements = new Map<string, { name: string; keys?: string[] }>();

async function run<Row>(client: pg.PoolClient, text: string, values?: unknown[]): Promise<Row[]> {
  // Query texts are constants, so naming them makes each connection plan each one once.
  const statement = statements.get(text) ?? { name: `bx${statements.size}` };
  statements.set(text, statement);
  const name = values && statement.name;
  try {
    const { rows, fields } = await client.query({ name, text, values, rowMode: 'array' });
    const keys = (statement.keys ??= fields.map((field) => camelCase(field.name)));
    return rows.map((row) => Object.fromEntries(keys.map((key, i) => [key, row[i]])) as Row);
  } catch (error) {
    rethrow(error);
  }
}

function rethrow(error: unknown): never {
  // Postgres answered, with a JSON column that cannot be read. Asking again would not help.
  if (error instanceof SyntaxError) throw error;
  const isQueryFault = error instanceof pg.DatabaseError && !OUTAGE.test(error.code ?? '');
  throw isQueryFault ? error : outage(error);
}

function camelCase(column: string): string {
  return column.replace(/_(\w)/g, (_match, letter: string) => letter.toUpperCase());
}
