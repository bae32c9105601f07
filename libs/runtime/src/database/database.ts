import { hash } from 'node:crypto';
import type pg from 'pg';
import type { Keyring } from '../keys/keyring.js';
import { newLastingSecret, openLastingSecret } from '../keys/lasting-secret.js';
import { Sealer } from '../keys/sealer.js';
import type { Connection, Statement } from './connection.js';
import { copyBytes } from './copy-bytes.js';
import { isQueryFault, outage, ReadOnlyServer } from './outage.js';
import { PrimaryPool } from './primary-pool.js';
import { type Repository, repositoryOf } from './repository.js';
import { type RowReader, rowReader } from './rows.js';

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

/** Query texts are constants, so naming them makes each connection plan each one once. */
const statements = new Map<string, { name: string; read?: RowReader }>();

class TenantSql implements Sql {
  constructor(
    readonly tenant: string,
    private readonly sealerOf: (tenant: string) => Sealer,
    private readonly send: (statement: Statement) => Promise<pg.QueryResult>,
  ) {}

  get sealer(): Sealer {
    return this.sealerOf(this.tenant);
  }

  async query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    // A name means the same text in every process and release, whoever else shares the server.
    const known = statements.get(text) ?? { name: `bx_${hash('sha256', text, 'base64url')}` };
    statements.set(text, known);
    const name = values && known.name;
    const { rows, fields } = await this.send({ name, text, values, rowMode: 'array' });
    const read = (known.read ??= rowReader(fields.map((field) => field.name)));
    return rows.map((row: unknown[]) => read(row, this) as Row);
  }

  bytes(select: string): Promise<Buffer> {
    return copyBytes(this.send, select);
  }

  repository<Row extends object>(entity: new () => Row): Repository<Row> {
    return repositoryOf(entity, (text, values) => this.send({ text, values }));
  }
}

/**
 * Every statement runs as the role `bx_app`, so row security holds even for a superuser's URL. The
 * role and the tenant last for one transaction. Keep it so: behind a pooler, a session's settings,
 * locks and cursors reach other clients.
 */
export class Database {
  private readonly pool: PrimaryPool;
  private keys?: { keyring: Keyring; lasting: Keyring };

  constructor(url: string) {
    this.pool = new PrimaryPool(url);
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
    return new TenantSql(tenant, this.sealerOf, async (statement) => {
      const [connection, result] = await this.sendFirst(tenant, statement);
      this.pool.release(connection);
      return result;
    });
  }

  async transaction<T>(tenant: string, work: (sql: Sql) => Promise<T>): Promise<T> {
    const [connection] = await this.sendFirst(tenant, { text: 'BEGIN' });
    let isOpen = true;
    let loss: { cause: unknown } | undefined;
    const send = async (statement: Statement): Promise<pg.QueryResult> => {
      if (loss) throw outage(loss.cause);
      return connection.send(statement).catch((cause: unknown) => {
        if (isQueryFault(cause)) throw withCallers(cause);
        loss ??= { cause };
        throw outage(cause);
      });
    };
    const sql = new TenantSql(tenant, this.sealerOf, async (statement) => {
      // It would run with no scope, or in the transaction of the connection's next user.
      if (!isOpen) throw new Error('A statement was sent after its transaction had ended');
      return send(statement);
    });
    try {
      const result = await work(sql);
      isOpen = false;
      await send({ text: 'COMMIT' });
      return result;
    } catch (error) {
      if (isOpen && !loss) {
        isOpen = false;
        await send({ text: 'ROLLBACK' });
      }
      throw error;
    } finally {
      isOpen = false;
      if (loss) this.pool.discard(connection, loss.cause);
      else this.pool.release(connection);
    }
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private readonly sealerOf = (tenant: string): Sealer => {
    if (!this.keys) throw new Error('Sealed data was used before Database.unlock');
    return new Sealer(this.keys.keyring, this.keys.lasting, tenant);
  };

  /** Sends a transaction's first statement. If that succeeds, the caller has the connection to release. */
  private async sendFirst(
    tenant: string,
    statement: Statement,
    mayRetry = true,
  ): Promise<[Connection, pg.QueryResult]> {
    const connection = await this.pool.take();
    try {
      return [connection, await connection.send(statement, tenant)];
    } catch (cause) {
      if (isQueryFault(cause)) {
        this.pool.release(connection);
        throw withCallers(cause);
      }
      this.pool.discard(connection, cause);
      if (cause instanceof ReadOnlyServer && mayRetry)
        return this.sendFirst(tenant, statement, false);
      throw outage(cause);
    }
  }
}

/** The driver's own stack leads only to a socket. */
function withCallers(error: unknown): unknown {
  Error.captureStackTrace(error as Error, withCallers);
  return error;
}
