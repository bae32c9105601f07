import { BxError, messageOf, parseJson } from '@bx/contract';
import pg from 'pg';
import type { Keyring } from '../keys/keyring.js';
import { newLastingSecret, openLastingSecret } from '../keys/lasting-secret.js';
import { Sealer } from '../keys/sealer.js';
import { copyBytes } from './copy-bytes.js';
import type { Send } from './orm.js';
import { type Repository, repositoryOf } from './repository.js';
import { type RowReader, rowReader } from './rows.js';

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
  readonly sealer: Sealer;
  query<Row = never>(text: string, values?: unknown[]): Promise<Row[]>;
  /** One large bytea. The statement takes no parameters, so its values must be escaped. */
  bytes(select: string): Promise<Buffer>;
  /** For ordinary queries. They go the same way as `query`'s, but are planned each time. */
  repository<Row extends object>(entity: new () => Row): Repository<Row>;
}

class TenantSql implements Sql {
  constructor(
    readonly tenant: string,
    private readonly sealerOf: (tenant: string) => Sealer,
    readonly query: Sql['query'],
    readonly bytes: Sql['bytes'],
    readonly send: Send,
  ) {}

  get sealer(): Sealer {
    return this.sealerOf(this.tenant);
  }

  repository<Row extends object>(entity: new () => Row): Repository<Row> {
    return repositoryOf(entity, this.send);
  }
}

/** Every connection acts as the role `bx_app`, so row security holds even for a superuser's URL. */
export class Database {
  private readonly pool: pg.Pool;
  private readonly tenantOf = new WeakMap<pg.PoolClient, string>();
  private keys?: { keyring: Keyring; lasting: Keyring };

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

  /** Comes before any use of sealed data, and refuses a key that is not this database's. */
  async unlock(keyring: Keyring): Promise<void> {
    await this.shared.query(
      'INSERT INTO lasting_secret (sealed_secret) VALUES ($1) ON CONFLICT DO NOTHING',
      [newLastingSecret(keyring)],
    );
    const [{ sealedSecret }] = (await this.shared.query<unknown>(
      'SELECT sealed_secret FROM lasting_secret',
    )) as [{ sealedSecret: Buffer }];
    this.keys = { keyring, lasting: openLastingSecret(keyring, sealedSecret) };
  }

  /** For the few tables that belong to no tenant. */
  get shared(): Sql {
    return this.tenant('');
  }

  tenant(tenant: string): Sql {
    return new TenantSql(
      tenant,
      this.sealerOf,
      (text, values) => this.use(tenant, (sql) => sql.query(text, values)),
      (select) => this.use(tenant, (sql) => sql.bytes(select)),
      (text, values) => this.use(tenant, (sql) => sql.send(text, values)),
    );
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

  private readonly sealerOf = (tenant: string): Sealer => {
    if (!this.keys) throw new Error('Sealed data was used before Database.unlock');
    return new Sealer(this.keys.keyring, this.keys.lasting, tenant);
  };

  private async use<T>(tenant: string, work: (sql: TenantSql) => Promise<T>): Promise<T> {
    const client = await this.pool.connect().catch((cause: unknown) => {
      throw outage(cause);
    });
    const sql: TenantSql = new TenantSql(
      tenant,
      this.sealerOf,
      (text, values) => run(client, sql, text, values),
      (select) => copyBytes(client, select).catch(rethrow),
      (text, values) => client.query(text, values).catch(rethrow),
    );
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

const statements = new Map<string, { name: string; read?: RowReader }>();

async function run<Row>(
  client: pg.PoolClient,
  sql: Sql,
  text: string,
  values?: unknown[],
): Promise<Row[]> {
  // Query texts are constants, so naming them makes each connection plan each one once.
  const statement = statements.get(text) ?? { name: `bx${statements.size}` };
  statements.set(text, statement);
  const name = values && statement.name;
  const { rows, fields } = await client
    .query({ name, text, values, rowMode: 'array' })
    .catch(rethrow);
  const read = (statement.read ??= rowReader(fields.map((field) => field.name)));
  return rows.map((row) => read(row, sql) as Row);
}

function rethrow(error: unknown): never {
  // Postgres answered, with a JSON column that cannot be read. Asking again would not help.
  if (error instanceof SyntaxError) throw error;
  const isQueryFault = error instanceof pg.DatabaseError && !OUTAGE.test(error.code ?? '');
  throw isQueryFault ? error : outage(error);
}
