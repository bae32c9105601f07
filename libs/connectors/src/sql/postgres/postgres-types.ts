import type { Json } from '@bx/contract';
import pg from 'pg';
import {
  DATE,
  DECIMAL,
  FLOAT,
  INTEGER,
  JSON_VALUE,
  type Nested,
  type SqlType,
  TEXT,
  TIMESTAMP,
} from '../sql-types.js';

const TEXT_ARRAY_OID = 1009;
const parseArray = pg.types.getTypeParser(TEXT_ARRAY_OID as never) as (text: string) => Nested[];

const BY_NAME = new Map<string, SqlType>([
  ...['int2', 'int4', 'int8', 'oid'].map((name) => [name, INTEGER] as const),
  ['float4', FLOAT],
  ['float8', FLOAT],
  ['numeric', DECIMAL],
  ['date', DATE],
  ['timestamp', TIMESTAMP],
  ['timestamptz', TIMESTAMP],
  ['json', JSON_VALUE],
  ['jsonb', JSON_VALUE],
  [
    'bool',
    {
      name: 'bool',
      read: (text) => text === 't',
      write: (value) => (typeof value === 'boolean' ? String(value) : undefined),
    },
  ],
]);

/** Base types, domains and their arrays. The types of tables' rows can number millions. */
export const TYPES = `
  SELECT type.oid, type.typname, element.oid, type.typbasetype
  FROM pg_catalog.pg_type AS type
  LEFT JOIN pg_catalog.pg_type AS element ON element.typarray = type.oid
  WHERE type.typtype IN ('b', 'd') AND coalesce(element.typtype, 'b') <> 'c'`;

/** A row of pg_type, with ids as text. */
export type TypeRow = [oid: string, name: string, element: string | null, base: string];

/** Domains count as their base type, and any type that we do not know as text. */
export function typesFrom(rows: TypeRow[]): (oid: number) => SqlType {
  const byOid = new Map(rows.map((row) => [Number(row[0]), row]));
  return function typeOf(oid): SqlType {
    const [, name = '', element, base = '0'] = byOid.get(oid) ?? [];
    if (base !== '0') return typeOf(Number(base));
    return element ? listOf(typeOf(Number(element))) : (BY_NAME.get(name) ?? TEXT);
  };
}

function listOf(element: SqlType): SqlType {
  const read = (item: Nested): Json =>
    Array.isArray(item) ? item.map(read) : item === null ? null : element.read(item);
  return {
    name: `list[${element.name}]`,
    read: (text) => read(parseArray(text)),
    write(value) {
      if (!Array.isArray(value)) return undefined;
      const items = value.map((item) => (item === null ? null : element.write(item)));
      return items.every((item) => item !== undefined) ? items : undefined;
    },
  };
}
