import { promisify } from 'node:util';
import type { SqlConnectorConfig } from '@bx/config';
import { parseJson } from '@bx/contract';
import type mysql from 'mysql2';
import type { Guard } from '../../protection/guard.js';
import {
  type Cursor,
  type Database,
  readAll,
  type Statement,
  type StatementShape,
} from '../database.js';
import { fill, PARAMETER_SYNTAX, type Template } from '../named/named-parameters.js';
import type { Nested } from '../sql-types.js';
import type { Dialect } from '../written/dialect.js';
import { connectionOptions, kill, poolFor } from './mysql-pool.js';
import { columnsOf, MysqlSession, toError } from './mysql-session.js';
import { PARAMETER, toParameter } from './mysql-types.js';

/** MySQL's own limit also counts the time that the rows take to be read, so it is only a backstop. */
const BACKSTOP_TIMEOUTS = 20;

/** MySQL and MariaDB. */
export class MysqlDatabase implements Database {
  readonly parameterSyntax = PARAMETER_SYNTAX.mysql;
  private readonly options: mysql.ConnectionOptions;
  private readonly pools: { named: mysql.Pool; written: mysql.Pool };
  private isMariaDb = false;
  /** In another character set, a quote could be half of a character. */
  private readonly settings = ['NAMES utf8mb4'];

  constructor(
    private readonly config: SqlConnectorConfig,
    private readonly guard: Guard,
  ) {
    this.options = connectionOptions(config);
    this.pools = {
      named: poolFor(this.options, config.maxConcurrent),
      // With no database selected, a bare name can mean no table and no stored function.
      written: poolFor({ ...this.options, database: undefined }, config.maxConcurrent),
    };
  }

  async start(signal: AbortSignal): Promise<void> {
    const [[version] = []] = await readAll(this, { text: 'SELECT VERSION()' }, signal);
    this.isMariaDb = /mariadb/i.test(version ?? '');
    const backstopMs = this.config.timeoutMs * BACKSTOP_TIMEOUTS;
    // Past the defaults of these, a result is cut short with only a warning.
    this.settings.push(
      'group_concat_max_len = 1073741824',
      'sql_select_limit = 18446744073709551615',
      this.isMariaDb
        ? `max_statement_time = ${backstopMs / 1000}, max_recursive_iterations = 4294967295`
        : `max_execution_time = ${backstopMs}`,
    );
  }

  async describe(template: Template, signal: AbortSignal): Promise<StatementShape> {
    const session = await this.begin({}, signal);
    const text = fill(template, () => '?');
    const prepared = await session.step(signal, () => session.connection.promise().prepare(text));
    await session.close();
    const { columns } = (prepared as unknown as { statement: { columns: mysql.FieldPacket[] } })
      .statement;
    return { parameters: template.names.map(() => PARAMETER), columns: columnsOf(columns) };
  }

  /** MySQL has no arrays, so a list becomes one parameter for each item, as `IN (:ids)` needs. */
  bind(template: Template, given: Nested[]): Statement {
    const values: unknown[] = [];
    const text = fill(template, (name) => {
      const items = [given[template.names.indexOf(name)]].flat() as (string | null)[];
      values.push(...items.map((item) => item && toParameter(parseJson(item))));
      return items.map(() => '?').join(', ') || 'SELECT NULL FROM DUAL WHERE FALSE';
    });
    return { text, values };
  }

  async open(statement: Statement, signal: AbortSignal): Promise<Cursor> {
    const session = await this.begin(statement, signal);
    session.start(statement);
    return session;
  }

  async dialectFor(tables: string[], signal: AbortSignal): Promise<Dialect> {
    const { loadDialect } = await import('./mysql-dialect.js');
    return loadDialect(this, this.isMariaDb ? 'MariaDB' : 'MySQL', tables, signal);
  }

  async close(): Promise<void> {
    await Promise.allSettled(Object.values(this.pools).map((pool) => pool.promise().end()));
  }

  private async begin(
    { isWritten, setUp }: Partial<Statement>,
    signal: AbortSignal,
  ): Promise<MysqlSession> {
    const pool = this.pools[isWritten ? 'written' : 'named'];
    const connection = await promisify(pool.getConnection.bind(pool))().catch((error: unknown) => {
      throw toError(this.guard, error);
    });
    const stop = (): void => kill(this.options, connection.threadId);
    const session = new MysqlSession(connection, this.guard, stop);
    const settings = [...this.settings, ...(isWritten ? this.writtenSettings : [])];
    await session.run(`SET ${settings.join(', ')}`, signal);
    if (setUp) await session.run(setUp, signal);
    // Unlike a transaction's own mode, the session's also refuses what commits by itself.
    await session.run('SET SESSION TRANSACTION READ ONLY', signal);
    await session.run('START TRANSACTION', signal);
    return session;
  }

  /** The server must read quotes as the parser did, and keep a query's tests off hidden rows. */
  private get writtenSettings(): string[] {
    const strictGroups = `IF(FIND_IN_SET('ONLY_FULL_GROUP_BY', @@sql_mode), ',ONLY_FULL_GROUP_BY', '')`;
    const mode = `sql_mode = CONCAT('IGNORE_SPACE', ${strictGroups})`;
    const pushdown = `optimizer_switch = 'condition_pushdown_for_derived=off,split_materialized=off'`;
    return [mode, ...(this.isMariaDb ? [pushdown] : [])];
  }
}
