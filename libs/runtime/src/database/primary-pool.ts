import { parseJson } from '@bx/contract';
import pg from 'pg';
import { Connection } from './connection.js';
import { outage } from './outage.js';
import { CONNECT_TIMEOUT_MS, serverUrls, whyNone } from './server-urls.js';

const QUERY_TIMEOUT_MS = 15_000;
const POOL_SIZE = 16;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.JSON, (text) => parseJson(text, 200));

/** Connections to whichever server takes writes: one of those listed, or the one that a name now means. */
export class PrimaryPool {
  private readonly pools: pg.Pool[];
  private primary: pg.Pool | undefined;
  private readonly connections = new WeakMap<pg.PoolClient, Connection>();
  private lostServerAt = -Infinity;

  constructor(url: string) {
    this.pools = serverUrls(url).map(poolFor);
  }

  async take(): Promise<Connection> {
    const { pools, primary } = this;
    const inTurn = primary ? [primary, ...pools.filter((pool) => pool !== primary)] : pools;
    const failures: unknown[] = [];
    for (const pool of inTurn) {
      try {
        const connection = await this.takeFrom(pool);
        this.primary = pool;
        return connection;
      } catch (error) {
        failures.push(error);
      }
    }
    throw outage(whyNone(failures));
  }

  release(connection: Connection): void {
    connection.client.release();
  }

  /** If the server fell silent or turned read-only, the connections of the same age go too. */
  discard(connection: Connection, cause: unknown): void {
    const isServerLost = !(cause instanceof pg.DatabaseError);
    if (isServerLost && connection.openedAt > this.lostServerAt) {
      this.lostServerAt = performance.now();
    }
    connection.client.release(true);
  }

  async close(): Promise<void> {
    await Promise.all(this.pools.map((pool) => pool.end()));
  }

  private async takeFrom(pool: pg.Pool): Promise<Connection> {
    for (;;) {
      const client = await pool.connect();
      const known = this.connections.get(client);
      if (!known) return this.open(client);
      if (known.openedAt > this.lostServerAt) return known;
      client.release(true);
    }
  }

  private async open(client: pg.PoolClient): Promise<Connection> {
    try {
      const connection = await Connection.open(client);
      this.connections.set(client, connection);
      return connection;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }
}

function poolFor(connectionString: string): pg.Pool {
  const pool = new pg.Pool({
    connectionString,
    application_name: 'bx',
    max: POOL_SIZE,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
    idleTimeoutMillis: 60_000,
    keepAlive: true,
    types,
  });
  // A broken connection is dropped, and the query that next needs one reports the outage.
  pool.on('error', () => undefined);
  pool.on('connect', (client) => client.on('error', () => undefined));
  return pool;
}
