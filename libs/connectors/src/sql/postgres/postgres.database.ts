import type { SqlConnectorConfig } from '@bx/config';
import type pg from 'pg';
import PgCursor from 'pg-cursor';
import type { Guard } from '../../protection/guard.js';
import {
  type Cursor,
  type Database,
  readAll,
  type ResultColumn,
  type Statement,
  type StatementShape,
} from '../database.js';
import { fill, PARAMETER_SYNTAX, type Template } from '../named/named-parameters.js';
import type { Nested } from '../sql-types.js';
import type { Dialect } from '../written/dialect.js';
import { describeStatement } from './describe-statement.js';
import { type TypeRow, TYPES, typesFrom } from './postgres-types.js';
import { poolFor, ReadOnlySession } from './read-only-session.js';

export class PostgresDatabase implements Database {
  readonly parameterSyntax = PARAMETER_SYNTAX.postgres;
  private readonly pool: pg.Pool;
  private typeOf = typesFrom([]);

  constructor(
    private readonly config: SqlConnectorConfig,
    private readonly guard: Guard,
  ) {
    this.pool = poolFor(config);
  }

  async start(signal: AbortSignal): Promise<void> {
    this.typeOf = typesFrom(await readAll<TypeRow>(this, { text: TYPES }, signal));
  }

  async describe(template: Template, signal: AbortSignal): Promise<StatementShape> {
    const session = await this.begin(signal);
    const { text } = this.bind(template, []);
    const shape = await session.step(signal, () => describeStatement(session.client, text));
    await session.end();
    const parameters = shape.parameterOids.map((oid) => this.typeOf(oid));
    return { parameters, columns: this.typed(shape.columns) };
  }

  bind(template: Template, values: Nested[]): Statement {
    return { text: fill(template, (name) => `$${template.names.indexOf(name) + 1}`), values };
  }

  async open({ text, values, setUp }: Statement, signal: AbortSignal): Promise<Cursor> {
    const session = await this.begin(signal);
    if (setUp) await session.step(signal, () => session.client.query(setUp));
    const cursor = session.client.query(new PgCursor(text, values));
    const fetch = (count: number): Promise<pg.QueryResult> =>
      new Promise((resolve, reject) =>
        cursor.read(count, (error, _rows, result) => (error ? reject(error) : resolve(result))),
      );
    return {
      read: async (count, signal) => {
        const [rows, { fields }] = await session.step(signal, () =>
          session.client.withRows(() => fetch(count)),
        );
        const { receivedBytes } = session;
        return { columns: this.typed(fields), rows, isLast: rows.length < count, receivedBytes };
      },
      close: () => session.end(() => cursor.close()),
    };
  }

  async dialectFor(tables: string[], signal: AbortSignal): Promise<Dialect> {
    const { loadDialect } = await import('./postgres-dialect.js');
    return loadDialect(this, this.typeOf, tables, signal);
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private begin(signal: AbortSignal): Promise<ReadOnlySession> {
    return ReadOnlySession.begin(this.pool, this.guard, this.config.timeoutMs, signal);
  }

  private typed(fields: { name: string; dataTypeID: number }[]): ResultColumn[] {
    return fields.map(({ name, dataTypeID }) => ({ name, type: this.typeOf(dataTypeID) }));
  }
}
