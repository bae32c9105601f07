import { type Database, readAll } from '../database.js';
import type { SqlType } from '../sql-types.js';
import type { StoredColumn, StoredTable } from '../written/dialect.js';
import { type FoundTable, linked, missingTable } from '../written/stored-tables.js';

/** A name is taken as it is spelt, or else as SQL would fold it. */
const COLUMNS = `
  SELECT listed, class.oid, nspname, relname, attname, atttypid, type.typname,
         base.typname, base.typcategory, element.typcategory, element.typname
  FROM unnest($1::text[]) AS listed
  JOIN pg_class AS class ON class.oid = coalesce(
    to_regclass('"' || replace(listed, '.', '"."') || '"'),
    to_regclass('"' || replace(lower(listed), '.', '"."') || '"'))
  JOIN pg_namespace AS schema ON schema.oid = relnamespace
  JOIN pg_attribute ON attrelid = class.oid AND attnum > 0 AND NOT attisdropped
  JOIN pg_type AS type ON type.oid = atttypid
  JOIN pg_type AS base ON base.oid = coalesce(nullif(type.typbasetype, 0), type.oid)
  LEFT JOIN pg_type AS element ON element.typarray = base.oid
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND has_column_privilege(class.oid, attnum, 'SELECT')
  ORDER BY attnum`;

const KEYS = `
  SELECT conrelid, conname, own.attname, nspname, relname, other.attname
  FROM pg_constraint
  CROSS JOIN unnest(conkey, confkey) AS pair (own, other)
  JOIN pg_attribute AS own ON own.attrelid = conrelid AND own.attnum = pair.own
  LEFT JOIN pg_attribute AS other ON other.attrelid = confrelid AND other.attnum = pair.other
  LEFT JOIN pg_class AS parent ON parent.oid = confrelid
  LEFT JOIN pg_namespace AS schema ON schema.oid = relnamespace
  WHERE contype IN ('p', 'f') AND conrelid = ANY ($1::oid[])`;

/** These hold other values, and are screened in their form as JSON. */
const DOCUMENTS = ['json', 'jsonb', 'xml', 'hstore', 'tsvector'];
const [STRING, COMPOSITE] = ['S', 'C'];

export async function findTables(
  database: Database,
  typeOf: (oid: number) => SqlType,
  names: string[],
  signal: AbortSignal,
): Promise<StoredTable[]> {
  const columns = await readAll<string[]>(database, { text: COLUMNS, values: [names] }, signal);
  const oids = [...new Set(columns.map(([, oid]) => oid))];
  const keys = await readAll<string[]>(database, { text: KEYS, values: [oids] }, signal);

  const found = names.map((name): FoundTable => {
    const rows = columns.filter(([listed]) => listed === name);
    const [, oid, schema, ownName] = rows[0] ?? [];
    if (!schema || !ownName) throw missingTable(name);
    return {
      name,
      schema,
      ownName,
      columns: rows.map((row) => toColumn(row.slice(4), typeOf)),
      keys: keys.filter(([table]) => table === oid).map((row) => toKey(row.slice(1))),
    };
  });
  return linked(found);
}

function toColumn(row: string[], typeOf: (oid: number) => SqlType): StoredColumn {
  const [name = '', oid, declared = '', base = '', category, elementCategory, element] = row;
  const sqlType = typeOf(Number(oid));
  const column = { name, type: sqlType.name, sqlType, declared };
  if (category === STRING) return { ...column, holds: 'text' };
  if (elementCategory === STRING) return { ...column, holds: 'texts' };
  const isDocument =
    DOCUMENTS.includes(element ?? base) || [category, elementCategory].includes(COMPOSITE);
  return isDocument ? { ...column, holds: 'json' } : column;
}

function toKey(row: string[]): FoundTable['keys'][number] {
  const [constraint = '', column = '', schema, ownName = '', other = ''] = row;
  return { constraint, column, parent: schema ? { schema, ownName, column: other } : undefined };
}
