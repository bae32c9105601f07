import { isJsonObject, isRawNumber, type Json, parseJson, scalarText } from '@bx/contract';

export type Nested = string | null | Nested[];

/** How values of one type of column travel. Both ways they are text, so nothing is rounded. */
export interface SqlType {
  /** As the catalog spells it. */
  name: string;
  read: (text: string) => Json;
  /** Undefined for a value of the wrong kind. */
  write(value: Json): Nested | undefined;
}

export const TEXT: SqlType = {
  name: 'str',
  read: (text) => text,
  write: (value) => (Array.isArray(value) || isJsonObject(value) ? undefined : scalarText(value)),
};

export const INTEGER: SqlType = {
  name: 'int',
  read: (text) => (text.length < 16 ? Number(text) : parseJson(text)),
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

export const FLOAT: SqlType = { name: 'float', ...NUMBER };
export const DECIMAL: SqlType = { name: 'Decimal', ...NUMBER };

export const DATE: SqlType = {
  name: 'date str',
  read: (text) => text,
  // A database would read 03/04/2025 as its settings say, and 'today' by its own clock.
  write: (value) =>
    typeof value === 'string' && /^\d{4}-\d\d-\d\d|^-?infinity$/.test(value) ? value : undefined,
};

export const TIMESTAMP: SqlType = {
  ...DATE,
  name: 'date-time str',
  read: (text) => text.replace(' ', 'T').replace(/:[\d.]+[+-]\d\d$/, '$&:00'),
};

export const JSON_VALUE: SqlType = {
  name: 'Any',
  read: (text) => parseJson(text),
  write: (value) => JSON.stringify(value),
};
