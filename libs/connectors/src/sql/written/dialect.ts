import { BxError } from '@bx/contract';
import type { Column, Table } from '@bx/plugin';
import type { SqlType } from '../sql-types.js';

/** A listed table, as the database has it. */
export interface StoredTable extends Omit<Table, 'ruleName'> {
  schema: string;
  ownName: string;
  columns: StoredColumn[];
}

export interface StoredColumn extends Column {
  sqlType: SqlType;
  /** As the database spells it. */
  declared: string;
  collation?: string;
}

/** Where a query names a table that is not one of its own CTEs. */
export interface TableReference {
  schema?: string;
  name: string;
  alias?: string;
  start: number;
  end: number;
}

/**
 * What a query does with a column. `shown`: selects it as it is. `counted`: asks only whether it is
 * null. `matched`: groups on it, or equates it with a column or a token. `tested`: equates it with
 * something else. `computed`: anything else, sorting included.
 */
export type Use = 'shown' | 'counted' | 'matched' | 'tested' | 'computed';

export interface ColumnUse {
  qualifier?: string;
  name: string;
  use: Use;
  alias?: string;
  /** The columns that it is equated with. */
  partners?: string[];
}

export interface ParsedQuery {
  /** What the references' positions are in, and what is sent. */
  text: string;
  references: TableReference[];
  uses: ColumnUse[];
  /** Its text constants. */
  texts: string[];
  /** A column that the query does not read need not be masked, and is left out. */
  mayRead(column: string): boolean;
}

/** What stands in for a reference: the table itself, or a SELECT over it. */
export interface Replacement {
  reference: TableReference;
  table: StoredTable;
  select?: string;
}

/** How a database spells things. Each takes and gives SQL, unless its parameter says otherwise. */
export interface Spelling {
  name(identifier: string): string;
  literal(value: string): string;
  text(value: string): string;
  /** Text that compares by its code points, whatever the column's collation. */
  exact(text: string): string;
  concat(...texts: string[]): string;
  matches(text: string, pattern: string): string;
  replace(text: string, pattern: string, replacement: string): string;
  /** A column's value with `change` applied to its text, or to each of its texts. */
  changed(value: string, column: StoredColumn, change: (text: string) => string): string;
  /** A column's value, in a form that the planner has no statistics for. */
  opaque(value: string, column: StoredColumn): string;
  /** Ends a SELECT so that nothing from outside is evaluated on the rows that it leaves out. */
  barrier: string;
}

/** Deterministic encryption that both the database and the proxy can do. Keys are hexadecimal. */
export interface Cipher {
  setUp(key: string): string;
  /** SQL for `sealed` in seal.ts. */
  sql(text: string, key: string, header: string): string;
  encrypt(plain: Buffer, secret: string): Buffer;
  decrypt(body: Buffer, secret: string): Buffer;
}

export interface Dialect {
  /** As the model is told. */
  product: string;
  tables: StoredTable[];
  spelling: Spelling;
  cipher: Cipher;
  /** Throws unless it is one SELECT that can reach nothing but the tables that it names. */
  parse(sql: string): ParsedQuery;
  assemble(query: ParsedQuery, replacements: Replacement[]): string;
}

export function refused(message: string): BxError {
  return new BxError('denied', message);
}

export function notOneSelect(): BxError {
  return refused('The sql must be one SELECT, which writes and locks nothing.');
}

export function refusedFunction(name: string): BxError {
  return refused(
    `The function ${name} is not available. Only built-in functions that compute on their arguments are.`,
  );
}

export function unparsable(problem: string): BxError {
  return new BxError('invalid_arguments', `The sql cannot be read: ${problem}`);
}

export function fullName(spelling: Spelling, { schema, ownName }: StoredTable): string {
  return `${spelling.name(schema)}.${spelling.name(ownName)}`;
}

/** The text, with each reference replaced. */
export function spliced(
  text: string,
  replacements: Replacement[],
  write: (replacement: Replacement) => string,
): string {
  return replacements
    .toSorted((one, other) => other.reference.start - one.reference.start)
    .reduce((result, replacement) => {
      const { start, end } = replacement.reference;
      return `${result.slice(0, start)} ${write(replacement)} ${result.slice(end)}`;
    }, text);
}

export function wordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}
