import pg from 'pg';
import { ReadOnlyServer } from './outage.js';
import { type Callback, SCOPE, ScopedQuery } from './scoped-query.js';

export interface Statement extends pg.QueryConfig {
  rowMode?: 'array';
  /** Takes the output of a COPY. The driver reuses the chunk's memory. */
  onCopyData?: (chunk: Buffer) => void;
}

/** A connection to a server that takes writes, or to a pooler in any mode in front of one. */
export class Connection {
  readonly openedAt = performance.now();

  private constructor(
    readonly client: pg.PoolClient,
    private readonly keepsNames: boolean,
  ) {}

  static async open(client: pg.PoolClient): Promise<Connection> {
    const keepsNames = (await isDirect(client)) || (await poolerTracksNames(client));
    const { rows } = await client.query<{ read_only: string }>({
      name: keepsNames ? SCOPE.name : undefined,
      text: SCOPE.text,
      values: ['none', ''],
    });
    if (rows[0]?.read_only === 'on') throw new ReadOnlyServer();
    return new Connection(client, keepsNames);
  }

  /** `tenant` is left out only inside a transaction whose BEGIN had it. */
  send(statement: Statement, tenant?: string): Promise<pg.QueryResult> {
    const { keepsNames } = this;
    const { name, onCopyData, ...rest } = statement;
    const config = { ...rest, name: keepsNames ? name : undefined };
    return new Promise((resolve, reject) => {
      // What a standby answers may be out of date, so even a read counts for nothing there.
      const isFromStandby = (): boolean => query instanceof ScopedQuery && query.isServerReadOnly;
      const settle: Callback = (error, result) => {
        if (isFromStandby()) reject(new ReadOnlyServer());
        else if (error) reject(error);
        else resolve(result);
      };
      const query: pg.Submittable =
        tenant === undefined
          ? new pg.Query(config, settle)
          : new ScopedQuery({ tenant, isPrepared: keepsNames }, config, settle);
      if (onCopyData) {
        const handleCopyData = ({ chunk }: { chunk: Buffer }): void => {
          if (!isFromStandby()) onCopyData(chunk);
        };
        Object.assign(query, { handleCopyData });
      }
      this.client.query(query);
    });
  }
}

/** A pooler makes up the process id that it tells a client. */
async function isDirect(client: pg.PoolClient): Promise<boolean> {
  const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  return rows[0]?.pid === (client as unknown as { processID: number }).processID;
}

/** A pooler that prepares a client's statements on each server gives them names of its own. */
async function poolerTracksNames(client: pg.PoolClient): Promise<boolean> {
  await client.query('BEGIN');
  const { rowCount } = await client.query({
    name: 'bx_probe',
    text: `SELECT FROM pg_prepared_statements WHERE name = 'bx_probe'`,
  });
  const isRenamed = rowCount === 0;
  await client.query(isRenamed ? 'COMMIT' : 'DEALLOCATE bx_probe; COMMIT');
  return isRenamed;
}
