import { type Database, readAll } from '../database.js';
import { JSON_VALUE } from '../sql-types.js';
import type { Spelling, StoredColumn, StoredTable } from '../written/dialect.js';
import { type FoundTable, linked, missingTable } from '../written/stored-tables.js';

const COLUMNS = `
  SELECT table_schema, table_name, column_name, data_type, collation_name
  FROM information_schema.columns
  WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ? AND privileges LIKE '%select%'
  ORDER BY ordinal_position`;

const KEYS = `
  SELECT constraint_name, column_name, referenced_table_schema, referenced_table_name,
         referenced_column_name
  FROM information_schema.key_column_usage
  WHERE table_schema = ? AND table_name = ?
    AND (constraint_name = 'PRIMARY' OR referenced_table_name IS NOT NULL)`;

export async function findTables(
  database: Database,
  spelling: Spelling,
  names: string[],
  signal: AbortSignal,
): Promise<StoredTable[]> {
  const found: FoundTable[] = [];
  for (const name of names) {
    const [listed, within = null] = name.split('.').reverse();
    const lookUp = { text: COLUMNS, values: [within, listed] };
    const rows = await readAll<string[]>(database, lookUp, signal);
    const [schema, ownName] = rows[0] ?? [];
    if (!schema || !ownName) throw missingTable(name);

    // Only a result says which of MariaDB's text columns hold JSON.
    const items = rows.map(([, , column = '']) => spelling.name(column)).join(', ');
    const text = `SELECT ${items} FROM ${spelling.name(schema)}.${spelling.name(ownName)}`;
    const shape = await database.describe({ parts: [text], names: [] }, signal);
    const columns = shape.columns.map(({ name, type }, place): StoredColumn => {
      const [declared = '', collation] = rows[place]?.slice(3) ?? [];
      const holds = type === JSON_VALUE ? 'json' : /char|text/.test(declared) ? 'text' : undefined;
      return { name, type: type.name, sqlType: type, declared, collation, holds };
    });

    const keyRows = await readAll<string[]>(
      database,
      { text: KEYS, values: [schema, ownName] },
      signal,
    );
    const keys = keyRows.map(
      ([constraint = '', column = '', schema, ownName = '', other = '']) => ({
        constraint,
        column,
        parent: schema ? { schema, ownName, column: other } : undefined,
      }),
    );
    found.push({ name, schema, ownName, columns, keys });
  }
  return linked(found);
}
