import { applyOverrides } from '@bx/catalog';
import type { SqlConnectorConfig } from '@bx/config';
import { BxError, type Json, type JsonObject } from '@bx/contract';
import type { Connector, Invocation, Operation, Page, Reply } from '@bx/plugin';
import type pg from 'pg';
import Cursor from 'pg-cursor';
import { type ConnectorHost, ownInvocation } from '../connector-host.js';
import { Guard } from '../protection/guard.js';
import { type ImportedQueries, importQueries } from './import-queries.js';
import { bindValues, type NamedQuery } from './named-query.js';
import { AS_TEXT, poolFor, ReadOnlySession } from './read-only-session.js';

const FIRST_BATCH_ROWS = 10;
const MAX_BATCH_ROWS = 2000;

type TextRow = (string | null)[];

interface Batch {
  rows: Json[];
  isLast: boolean;
}

/** Named queries on Postgres. Code gives only the values of their parameters, never any SQL. */
export class SqlConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped = [];
  readonly resendWindowMs = 0;
  private readonly queries: Map<Operation, NamedQuery>;
  private readonly typeOf: ImportedQueries['typeOf'];

  private constructor(
    private readonly config: SqlConnectorConfig,
    private readonly pool: pg.Pool,
    private readonly guard: Guard,
    { queries, typeOf }: ImportedQueries,
  ) {
    const shown = applyOverrides(guard.name, queries, config);
    this.queries = new Map(shown.map((query) => [query.operation, query]));
    this.operations = [...this.queries.keys()];
    this.typeOf = typeOf;
    const write = this.operations.find(({ effect }) => effect === 'write');
    if (write)
      throw new BxError('invalid_config', `${write.name} is a query, so it cannot be a write`);
  }

  static async load(
    name: string,
    config: SqlConnectorConfig,
    host?: ConnectorHost,
  ): Promise<SqlConnector> {
    const pool = poolFor(config);
    const guard = new Guard(name, config, host);
    try {
      const imported = await guard.run('read', ownInvocation(host), async (start) => {
        const signal = start();
        const session = await ReadOnlySession.begin(pool, guard, config.timeoutMs, signal);
        return importQueries(name, config.sql.queries, session, signal).finally(() =>
          session.end(),
        );
      });
      return new SqlConnector(config, pool, guard, imported);
    } catch (error) {
      await pool.end();
      throw error;
    }
  }

  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const query = this.queries.get(operation);
    if (!query) throw new Error(`${operation.name} belongs to another connector`);
    const values = bindValues(query, args);
    this.guard.checkRequestSize(Buffer.byteLength(JSON.stringify(values)));
    return (invocation) =>
      Promise.resolve({ kind: 'list', pages: this.stream(query, values, invocation) });
  }

  inspectWrite(): never {
    throw new Error('A query is never a write');
  }

  placeOf(): undefined {
    return undefined;
  }

  lookupFor(): undefined {
    return undefined;
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  /** Nothing is held until the first page is asked for. Only that page can be retried. */
  private async *stream(
    { text }: NamedQuery,
    values: unknown[],
    invocation: Invocation,
  ): AsyncGenerator<Page> {
    const { guard, pool, config } = this;
    const { value, leave } = await guard.open('read', invocation, async (start) => {
      const signal = start();
      const session = await ReadOnlySession.begin(pool, guard, config.timeoutMs, signal);
      const cursor = session.client.query(
        new Cursor<TextRow>(text, values, { rowMode: 'array', types: AS_TEXT }),
      );
      return {
        session,
        cursor,
        first: await this.fetch(session, cursor, FIRST_BATCH_ROWS, signal),
      };
    });

    const { session, cursor } = value;
    try {
      for (let batch = value.first; ;) {
        yield { rows: batch.rows, path: [], provesWhole: batch.isLast };
        if (batch.isLast) return;
        const count = this.nextBatchRows(batch, session);
        batch = await guard.proceed(invocation, (start) =>
          this.fetch(session, cursor, count, start()),
        );
      }
    } finally {
      await session.end(() => cursor.close());
      leave();
    }
  }

  private fetch(
    session: ReadOnlySession,
    cursor: Cursor<TextRow>,
    count: number,
    signal: AbortSignal,
  ): Promise<Batch> {
    return session.step(signal, async () => {
      const { rows, fields } = await new Promise<pg.QueryArrayResult<TextRow>>((resolve, reject) =>
        cursor.read(count, (error, rows, result) =>
          error ? reject(error) : resolve({ ...result, rows }),
        ),
      );
      const columns = fields.map(({ name, dataTypeID }) => ({
        name,
        type: this.typeOf(dataTypeID),
      }));
      const toRecord = (row: TextRow): Json =>
        Object.fromEntries(
          columns.map(({ name, type }, index) => {
            const text = row[index] ?? null;
            return [name, text === null ? null : type.read(text)];
          }),
        );
      return { rows: rows.map(toRecord), isLast: rows.length < count };
    });
  }

  /** Wide rows come in smaller batches, which stay well inside the size limit. */
  private nextBatchRows({ rows }: Batch, { receivedBytes }: ReadOnlySession): number {
    const fitting = (this.guard.maxResponseBytes / 8 / receivedBytes) * rows.length;
    return Math.max(1, Math.floor(Math.min(fitting, MAX_BATCH_ROWS)));
  }
}
