import { isJsonObject, isRawNumber, type Json, type JsonObject, rawNumber } from './exact-json.js';

const FORMAT = 1;
/** Readers limit what they take by its stored size, so the names must not add much to that. */
const MAX_NAME_CHARS = 64;

/**
 * Rows that have the same fields in the same order, as one list for each field. That is half the
 * text, and several times quicker to write and to read.
 */
export type Columns = {
  format: number;
  names: string[];
  values: Json[][];
  /** The places of the lists that hold only declared decimals and nulls, as text such as `"12.50E0"`. */
  decimals: number[];
};

/** Nothing unless `fromColumns` would give back the very same rows. */
export function toColumns(rows: Json[]): Columns | undefined {
  const names = isJsonObject(rows[0]) ? Object.keys(rows[0]) : [];
  // A row with a `$file` may be a file.
  const isOdd = (name: string): boolean => name === '$file' || name.length > MAX_NAME_CHARS;
  if (names.length === 0 || names.some(isOdd)) return undefined;

  const values = names.map(() => new Array<Json>(rows.length));
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    if (!isJsonObject(row)) return undefined;
    let place = 0;
    for (const name in row) {
      const value = row[name];
      if (name !== names[place] || value === undefined) return undefined;
      values[place++]![at] = value;
    }
    if (place < names.length) return undefined;
  }

  const decimals: number[] = [];
  for (const [place, column] of values.entries()) {
    const texts = decimalTexts(column);
    if (!texts) continue;
    values[place] = texts;
    decimals.push(place);
  }
  return { format: FORMAT, names, values, decimals };
}

export function fromColumns({ format, names, values, decimals }: Columns): JsonObject[] {
  if (format !== FORMAT) throw new SyntaxError(`Columns have the unknown format ${format}`);
  // A copy of this has every key already, so that even `__proto__` is set as data.
  const blank: JsonObject = Object.fromEntries(names.map((name) => [name, null]));
  const columns = values.map((column, place) =>
    decimals.includes(place) ? column.map((text) => text && rawNumber(text as string)) : column,
  );
  return columns[0]!.map((_, at) => {
    const row = { ...blank };
    for (let place = 0; place < names.length; place++) row[names[place]!] = columns[place]![at]!;
    return row;
  });
}

function decimalTexts(column: Json[]): Json[] | undefined {
  const texts: Json[] = [];
  for (const value of column) {
    if (value === null) texts.push(null);
    else if (isRawNumber(value) && value.rawJSON.endsWith('E0')) texts.push(value.rawJSON);
    else return undefined;
  }
  return texts;
}
