import type { SqlConnectorConfig } from '@bx/config';
import type { UpstreamError } from '@bx/plugin';
import pg from 'pg';
import { readTls } from '../../auth/tls.js';
import type { Guard } from '../../protection/guard.js';
import { CONNECT_TIMEOUT_MS, databaseError } from '../database.js';
import { RowClient } from './row-client.js';

const CANCELLED = '57014';
/** SQLSTATEs of a lost connection, a conflict with another transaction, or a busy or restarting server. */
const TRANSIENT = /^(08|40|53300|57P0)/;

export function poolFor({ sql, tls, maxConcurrent }: SqlConnectorConfig): pg.Pool {
  const pool = new pg.Pool({
    Client: RowClient,
    // pg lets the address's own TLS settings replace ours.
    connectionString: tls ? sql.url.replace(/(?<=[?&])ssl\w*=[^&]*&?/g, '') : sql.url,
    ssl: tls && readTls(tls),
    application_name: 'bx',
    max: maxConcurrent,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    idleTimeoutMillis: 30_000,
    keepAlive: true,
  });
  // A broken connection is dropped, and the query that was using it reports the failure.
  pool.on('error', () => undefined);
  pool.on('connect', (client) => client.on('error', () => undefined));
  return pool;
}

/** One connection inside a read-only transaction, which is always rolled back. */
export class ReadOnlySession {
  /** What the last step took from the network. */
  receivedBytes = 0;
  isEnded = false;

  private constructor(
    readonly client: pg.PoolClient & RowClient,
    private readonly guard: Guard,
  ) {}

  static async begin(
    pool: pg.Pool,
    guard: Guard,
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<ReadOnlySession> {
    const client = await pool.connect().catch((error: unknown) => {
      throw error instanceof pg.DatabaseError ? refusal(guard, error) : error;
    });
    const session = new ReadOnlySession(client as pg.PoolClient & RowClient, guard);
    // Once a transaction has read anything, Postgres refuses to make it writable.
    await session.step(signal, () =>
      client.query(
        `BEGIN READ ONLY; SET LOCAL statement_timeout = ${timeoutMs}; SET LOCAL DateStyle = ISO;
         SET LOCAL IntervalStyle = iso_8601; SET LOCAL extra_float_digits = 3;
         SET LOCAL standard_conforming_strings = on; SELECT 1`,
      ),
    );
    return session;
  }

  /** One exchange, within the time and the size allowed. If it fails, the session is over. */
  async step<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const { stream } = this.client.connection;
    const stopped = Promise.withResolvers<never>();
    const stop = (reason: unknown): void => {
      this.cancel();
      stopped.reject(reason);
    };
    const onAbort = (): void => stop(signal.reason);
    const onData = (chunk: Buffer): void => {
      if ((this.receivedBytes += chunk.length) <= this.guard.maxResponseBytes) return;
      stream.off('data', onData);
      stop(this.guard.responseTooLarge());
    };

    this.receivedBytes = 0;
    stream.on('data', onData);
    signal.addEventListener('abort', onAbort);
    try {
      signal.throwIfAborted();
      return await Promise.race([work(), stopped.promise]);
    } catch (error) {
      this.release({ isBroken: true });
      throw error instanceof pg.DatabaseError ? refusal(this.guard, error) : error;
    } finally {
      stream.off('data', onData);
      signal.removeEventListener('abort', onAbort);
    }
  }

  /** Never fails: a connection that cannot be reset is dropped. */
  async end(closeCursor?: () => Promise<void>): Promise<void> {
    if (this.isEnded) return;
    await this.step(AbortSignal.timeout(CONNECT_TIMEOUT_MS), async () => {
      await closeCursor?.();
      await this.client.query('ROLLBACK');
    }).catch(() => undefined);
    this.release({ isBroken: false });
  }

  private release({ isBroken }: { isBroken: boolean }): void {
    if (!this.isEnded) this.client.release(isBroken);
    this.isEnded = true;
  }

  /** Postgres goes on with a query whose connection has closed, until it is told to stop. */
  private cancel(): void {
    const { host, port, processID, secretKey } = this.client as unknown as CancelKey;
    const connection = new pg.Connection() as unknown as Canceller;
    connection.on('error', () => undefined);
    connection.on('connect', () => connection.cancel(processID, secretKey));
    if (host.startsWith('/')) connection.connect(`${host}/.s.PGSQL.${port}`);
    else connection.connect(port, host);
    setTimeout(() => connection.stream.destroy(), CONNECT_TIMEOUT_MS).unref();
  }
}

// pg has these members, but its types leave them out.
interface CancelKey {
  host: string;
  port: number;
  processID: number;
  secretKey: number;
}

interface Canceller extends pg.Connection {
  connect(portOrPath: number | string, host?: string): void;
  cancel(processID: number, secretKey: number): void;
}

function refusal(guard: Guard, { code = '', message }: pg.DatabaseError): UpstreamError {
  if (code === CANCELLED && message.includes('statement timeout')) return guard.timedOut();
  return databaseError(guard, code, message, TRANSIENT.test(code));
}
