import { UpstreamError } from '@bx/plugin';
import type { Guard } from '../protection/guard.js';
import type { Template } from './named/named-parameters.js';
import type { Nested, SqlType } from './sql-types.js';
import type { Dialect } from './written/dialect.js';

export const CONNECT_TIMEOUT_MS = 5000;

export type TextRow = (string | null)[];

export interface ResultColumn {
  name: string;
  type: SqlType;
}

export interface StatementShape {
  parameters: SqlType[];
  columns: ResultColumn[];
}

export interface Statement {
  text: string;
  values?: unknown[];
  /** Runs first, in the same transaction. */
  setUp?: string;
  /** Code wrote it, and it names each table in full. */
  isWritten?: boolean;
}

export interface Batch {
  columns: ResultColumn[];
  rows: TextRow[];
  isLast: boolean;
  receivedBytes: number;
}

/** A statement under way in a read-only transaction, which holds a connection until it is closed. */
export interface Cursor {
  /** If it fails, the cursor is closed. */
  read(count: number, signal: AbortSignal): Promise<Batch>;
  /** Never fails. */
  close(): Promise<void>;
}

/** What differs between Postgres and MySQL. */
export interface Database {
  readonly parameterSyntax: RegExp;
  /** Connects, and learns what it needs in order to read results. */
  start(signal: AbortSignal): Promise<void>;
  describe(template: Template, signal: AbortSignal): Promise<StatementShape>;
  bind(template: Template, values: Nested[]): Statement;
  open(statement: Statement, signal: AbortSignal): Promise<Cursor>;
  /** Looks the tables up, and loads the parser, which only a connector with tables needs. */
  dialectFor(tables: string[], signal: AbortSignal): Promise<Dialect>;
  close(): Promise<void>;
}

/** For what a database says about itself. */
export async function readAll<Row extends TextRow>(
  database: Database,
  statement: Statement,
  signal: AbortSignal,
): Promise<Row[]> {
  const cursor = await database.open(statement, signal);
  const rows: TextRow[] = [];
  for (let isOver = false; !isOver;) {
    const batch = await cursor.read(1000, signal);
    rows.push(...batch.rows);
    isOver = batch.isLast;
  }
  await cursor.close();
  return rows as Row[];
}

/** A database's own words may quote data, so they travel as the body, where masks apply. */
export function databaseError(
  { name }: Guard,
  code: string,
  words: string,
  isTransient: boolean,
): UpstreamError {
  const message = `The ${name} database answered with the error ${code}`;
  return new UpstreamError(message, { body: words, mayHaveActed: false, isTransient });
}
