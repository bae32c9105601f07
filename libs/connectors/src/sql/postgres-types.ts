import { isJsonObject, isRawNumber, type Json, parseJson, scalarText } from '@bx/contract';
import pg from 'pg';

const TEXT_ARRAY_OID = 1009;
const parseArray = pg.types.getTypeParser(TEXT_ARRAY_OID as never) as (text: string) => Nested[];

type Nested = string | null | Nested[];

/** How values of one Postgres type travel. Both ways they are text, so nothing is rounded. */
export interface SqlType {
  /** As the catalog spells it. */
  name: string;
  read(text: string): Json;
  /** Undefined for a value of the wrong kind. */
  write(value: Json): Nested | undefined;
}

export const TEXT: SqlType = {
  name: 'str',
  read: (text) => text,
  write: (value) => (Array.isArray(value) || isJsonObject(value) ? undefined : scalarText(value)),
};

const INTEGER: SqlType = {
  name: 'int',
  read: (text) => parseJson(text),
  // pandas turns integers into floats at the slightest cause. Longer ones may have been rounded.
  write: (value) => /^(-?\d+)$|^(-?\d{1,15})\.0+$/.exec(scalarText(value))?.slice(1).join(''),
};

const NUMBER: Omit<SqlType, 'name'> = {
  // JSON has no NaN or Infinity, so they stay words.
  read: (text) => (/\d/.test(text) ? parseJson(text) : text),
  write: (value) =>
    ['number', 'string'].includes(typeof value) || isRawNumber(value)
      ? scalarText(value)
      : undefined,
};

const DATE: SqlType = {
  name: 'date str',
  read: (text) => text,
  // Postgres would read 03/04/2025 as its settings say, and 'today' by its own clock.
  write: (value) =>
    typeof value === 'string' && /^\d{4}-\d\d-\d\d|^-?infinity$/.test(value) ? value : undefined,
};

const TIMESTAMP: SqlType = {
  ...DATE,
  name: 'date-time str',
  read: (text) => text.replace(' ', 'T').replace(/:[\d.]+[+-]\d\d$/, '$&:00'),
};

const JSON_VALUE: SqlType = {
  name: 'Any',
  read: (text) => parseJson(text),
  write: (value) => JSON.stringify(value),
};

const BY_NAME = new Map<string, SqlType>([
  ...['int2', 'int4', 'int8', 'oid'].map((name) => [name, INTEGER] as const),
  ['float4', { name: 'float', ...NUMBER }],
  ['float8', { name: 'float', ...NUMBER }],
  ['numeric', { name: 'Decimal', ...NUMBER }],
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
