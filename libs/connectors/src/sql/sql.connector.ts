import { applyOverrides } from '@bx/catalog';
import type { SqlConnectorConfig } from '@bx/config';
import { BxError, type JsonObject } from '@bx/contract';
import type { Connector, Invocation, Operation, Reply, TableViews } from '@bx/plugin';
import { type ConnectorHost, ownInvocation } from '../connector-host.js';
import { Guard } from '../protection/guard.js';
import type { Database } from './database.js';
import { importQueries } from './named/import-queries.js';
import { bindValues, comparisonsOf, type NamedQuery } from './named/named-query.js';
import { type Query, streamRows } from './stream-rows.js';
import { compileQuery } from './written/compile-query.js';
import { queryOperation, type WrittenQueries, withPlainErrors } from './written/query-operation.js';

type Entry = NamedQuery | WrittenQueries;

/** Named queries on Postgres or MySQL, and `query` for SQL that code writes over the listed tables. */
export class SqlConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped = [];
  readonly resendWindowMs = 0;
  private readonly entries: Map<Operation, Entry>;

  private constructor(
    private readonly database: Database,
    private readonly guard: Guard,
    entries: Entry[],
  ) {
    this.entries = new Map(entries.map((entry) => [entry.operation, entry]));
    this.operations = [...this.entries.keys()];
    const write = this.operations.find(({ effect }) => effect === 'write');
    if (write)
      throw new BxError('invalid_config', `${write.name} is a query, so it cannot be a write`);
  }

  static async load(
    name: string,
    config: SqlConnectorConfig,
    host?: ConnectorHost,
  ): Promise<SqlConnector> {
    const guard = new Guard(name, config, host);
    const database = await databaseFor(config, guard);
    const { queries, tables } = config.sql;
    try {
      const entries = await guard.run('read', ownInvocation(host), async (start) => {
        const signal = start();
        await database.start(signal);
        const named: Entry[] = await importQueries(name, queries, database, signal);
        if (tables.length === 0) return named;
        return [...named, queryOperation(name, await database.dialectFor(tables, signal))];
      });
      return new SqlConnector(database, guard, applyOverrides(name, entries, config));
    } catch (error) {
      await database.close();
      throw error;
    }
  }

  prepare(
    operation: Operation,
    args: JsonObject,
    views?: TableViews,
  ): (invocation: Invocation) => Promise<Reply> {
    const entry = this.entries.get(operation);
    if (!entry) throw new Error(`${operation.name} belongs to another connector`);
    this.guard.checkRequestSize(Buffer.byteLength(JSON.stringify(args)));
    const query = 'dialect' in entry ? compileQuery(entry, args, views) : this.bind(entry, args);
    return (invocation) => {
      const pages = streamRows(this.database, this.guard, query, invocation);
      return Promise.resolve({
        kind: 'list',
        pages: 'dialect' in entry ? withPlainErrors(pages) : pages,
      });
    };
  }

  placed(operation: Operation, args: JsonObject): JsonObject | undefined {
    const entry = this.entries.get(operation);
    return entry && 'tests' in entry ? comparisonsOf(entry, args) : undefined;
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
    return this.database.close();
  }

  private bind(query: NamedQuery, args: JsonObject): Query {
    const statement = this.database.bind(query.template, bindValues(query, args));
    return { statement, readerOf: ({ type }) => type.read };
  }
}

async function databaseFor(config: SqlConnectorConfig, guard: Guard): Promise<Database> {
  if (config.sql.url.startsWith('postgres')) {
    return new (await import('./postgres/postgres.database.js')).PostgresDatabase(config, guard);
  }
  return new (await import('./mysql/mysql.database.js')).MysqlDatabase(config, guard);
}
