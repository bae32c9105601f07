import { BxError } from '@bx/contract';
import { type Operation, type Page, type Table, UpstreamError } from '@bx/plugin';
import type { Dialect, StoredTable } from './dialect.js';

/** Up to this, the columns go into the prompt, which saves the model a turn. */
const MAX_SUMMARY_CHARS = 1200;
const MAX_NAMED_TABLES = 40;
const MAX_QUOTED_CHARS = 1000;

export interface WrittenQueries {
  operation: Operation;
  dialect: Dialect;
}

export function queryOperation(connector: string, dialect: Dialect): WrittenQueries {
  const { product, tables } = dialect;
  const operation: Operation = {
    name: `${connector}.query`,
    summary: `Runs one ${product} SELECT. Filter, join and sum in the SQL. ${overview(tables)}`,
    effect: 'read',
    parameters: [{ name: 'sql', type: 'str', required: true }],
    returns: { list: true, fields: [] },
    offers: tables.map((table) => offered(connector, table, tables)),
  };
  return { operation, dialect };
}

function overview(tables: StoredTable[]): string {
  const full = tables
    .map(({ name, columns }) => `${name}(${columns.map((one) => one.name).join(', ')})`)
    .join(', ');
  if (full.length <= MAX_SUMMARY_CHARS) return `Tables: ${full}`;
  const names = tables.slice(0, MAX_NAMED_TABLES).map(({ name }) => name);
  const more = tables.length > names.length ? ', …' : '';
  return `Tables: ${names.join(', ')}${more}. bx.describe lists their columns`;
}

function offered(connector: string, table: StoredTable, all: StoredTable[]): Table {
  const { name, ownName, key, references } = table;
  const hasNamesake = all.some((other) => other !== table && other.ownName === ownName);
  const ruleName = `${connector}.${(hasNamesake ? name : ownName).replace(/[^\p{L}\p{N}]/gu, '_')}`;
  const columns = table.columns.map(({ name, type, holds }) => ({ name, type, holds }));
  return { name, ruleName, columns, key, references };
}

/**
 * The query ran over what the caller may see, so the database's words hold nothing else. They need
 * not be withheld as a body would be, and the model needs them to mend its SQL.
 */
export async function* withPlainErrors(pages: AsyncIterable<Page>): AsyncGenerator<Page> {
  try {
    yield* pages;
  } catch (error) {
    if (!(error instanceof UpstreamError) || typeof error.facts.body !== 'string') throw error;
    const words = error.facts.body.slice(0, MAX_QUOTED_CHARS).toWellFormed();
    throw new BxError('upstream_error', `${error.message}: ${words}`);
  }
}
