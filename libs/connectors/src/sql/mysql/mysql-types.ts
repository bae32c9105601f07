import { isJsonObject, isRawNumber, type Json, scalarText } from '@bx/contract';
import mysql from 'mysql2';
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

const { Types, TypedParameter } = mysql;

const BY_CODE = new Map<number | undefined, SqlType>([
  ...[Types.TINY, Types.SHORT, Types.INT24, Types.LONG, Types.LONGLONG, Types.YEAR, Types.BIT].map(
    (code) => [code, INTEGER] as const,
  ),
  [Types.FLOAT, FLOAT],
  [Types.DOUBLE, FLOAT],
  [Types.DECIMAL, DECIMAL],
  [Types.NEWDECIMAL, DECIMAL],
  [Types.DATE, DATE],
  [Types.DATETIME, TIMESTAMP],
  [Types.TIMESTAMP, TIMESTAMP],
  [Types.JSON, JSON_VALUE],
]);

export function typeOf({ columnType, extendedFormat }: mysql.FieldPacket): SqlType {
  return extendedFormat === 'json' ? JSON_VALUE : (BY_CODE.get(columnType) ?? TEXT);
}

/** The driver has read a value from MySQL's binary form. Bytes are shown as Postgres shows them. */
export function textOf(value: unknown, { columnType }: mysql.FieldPacket): string | null {
  if (value === null || typeof value === 'string') return value;
  if (typeof value === 'number') return String(columnType === Types.FLOAT ? single(value) : value);
  if (!Buffer.isBuffer(value)) return JSON.stringify(value);
  const hex = value.toString('hex');
  return columnType === Types.BIT ? BigInt(`0x0${hex}`).toString() : `\\x${hex}`;
}

/** As a double, the FLOAT 0.1 is 0.10000000149011612. */
function single(value: number): number {
  for (let digits = 1; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
}

/** MySQL does not say what type a parameter has, so each value travels as JSON until it is bound. */
export const PARAMETER: SqlType = {
  ...TEXT,
  name: 'Any',
  write(value: Json): Nested | undefined {
    const isScalar = (item: Json): boolean => !Array.isArray(item) && !isJsonObject(item);
    const written = (item: Json): string | null => (item === null ? null : JSON.stringify(item));
    if (!Array.isArray(value)) return isScalar(value) ? written(value) : undefined;
    return value.every(isScalar) ? value.map(written) : undefined;
  },
};

/** A number that went as text or as a double would be compared inexactly. */
export function toParameter(value: Json): unknown {
  if (typeof value !== 'number' && !isRawNumber(value)) return value;
  const text = scalarText(value).replace(/(\.0+)?(E0)?$/, '');
  if (/^-?\d{1,18}$/.test(text)) return TypedParameter.BIGINT(text);
  return /e/i.test(text) ? Number(text) : TypedParameter.NEWDECIMAL(text);
}
