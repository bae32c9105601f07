// The schema as a list of facts in one wording, read from the entities or from Postgres.

import { globSync } from 'node:fs';
import { resolve } from 'node:path';
import type { QueryResultRow } from 'pg';
import type { EntityMetadata } from 'typeorm';
import { Orm } from '../../libs/runtime/src/database/orm.js';

type Query = (text: string) => Promise<QueryResultRow[]>;
type Column = EntityMetadata['columns'][number];

export async function allEntities() {
  for (const file of globSync('libs/*/src/tables/*.entity.ts')) await import(resolve(file));
  return (await Orm.load()).entityMetadatas;
}

const names = (columns: Column[]) => columns.map(({ databaseName }) => databaseName).join(', ');

function defaultOf({ isGenerated, default: value, isArray }: Column) {
  if (isGenerated) return 'identity';
  if (value === undefined) return 'none';
  if (typeof value === 'function') return value();
  if (isArray) return `{${value}}`;
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function declaredFacts(entities: EntityMetadata[]) {
  return entities.flatMap(({ tableName: table, columns, primaryColumns, foreignKeys }) => [
    `${table} is a table`,
    ...columns
      .filter(({ isVirtualProperty }) => !isVirtualProperty)
      .map((column) => {
        const { databaseName, type, precision, isArray, isNullable } = column;
        const shape = `${type}${precision ? `(${precision})` : ''}${isArray ? '[]' : ''}`;
        return `${table}.${databaseName} ${shape} ${isNullable ? 'null' : 'not null'}, default ${defaultOf(column)}`;
      }),
    `${table} PRIMARY KEY (${names(primaryColumns)})`,
    ...foreignKeys.map((key) => {
      const target = `${key.referencedEntityMetadata.tableName}(${names(key.referencedColumns)})`;
      const onDelete = key.onDelete === 'NO ACTION' ? '' : ` ON DELETE ${key.onDelete}`;
      return `${table} FOREIGN KEY (${names(key.columns)}) REFERENCES ${target}${onDelete}`;
    }),
  ]);
}

/** `bx_migrations` is TypeORM's own. */
const TABLES = `(SELECT oid, relname FROM pg_class
  WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') AND relname <> 'bx_migrations') t`;

export async function migratedFacts(query: Query) {
  const rows = await query(`
    SELECT relname || ' is a table' AS fact FROM ${TABLES}
    UNION ALL
    SELECT format('%s.%s %s %s, default %s', relname, attname,
      regexp_replace(format_type(atttypid, atttypmod), 'timestamp(.*) with time zone', 'timestamptz\\1'),
      CASE WHEN attnotnull THEN 'not null' ELSE 'null' END,
      CASE WHEN attidentity <> '' THEN 'identity'
        ELSE coalesce(regexp_replace(pg_get_expr(adbin, adrelid), '^''(.*)''::.*', '\\1'), 'none') END)
    FROM ${TABLES} JOIN pg_attribute ON attrelid = t.oid AND attnum > 0 AND NOT attisdropped
      LEFT JOIN pg_attrdef ON adrelid = t.oid AND adnum = attnum
    UNION ALL
    SELECT relname || ' ' || regexp_replace(pg_get_constraintdef(c.oid), '"| ON UPDATE CASCADE', '', 'g')
    FROM ${TABLES} JOIN pg_constraint c ON conrelid = t.oid AND contype IN ('p', 'f')`);
  return rows.map(({ fact }) => fact as string);
}
