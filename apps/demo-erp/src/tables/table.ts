import { type Column, inferTypes } from './column-types.js';
import { CsvRefusal } from './csv-refusal.js';
import { decode } from './decoding.js';
import { toColumns } from './layout.js';
import { readingsOf } from './readings.js';
import { type Row, splitRows } from './rows.js';

export interface Table {
  columns: Column[];
  rowCount: number;
}

export function readTable(bytes: Buffer): Table {
  const { separator, rows } = splitRows(decode(bytes));
  const [header, ...records] = rows;
  if (!header) throw new CsvRefusal(1, 'the file is empty. It needs a line of column names.');

  const columns = inferTypes(toColumns(header, records), records, separator);
  checkIsHeader(header, columns);
  return { columns, rowCount: records.length };
}

/** Without this, a file that has no header would lose its first record to the column names. */
function checkIsHeader(header: Row, columns: Column[]): void {
  const names = columns.filter(({ type }) => type !== 'text').map(({ name }) => name);
  const areValues = names.every((name) => readingsOf([name]).length > 0);
  const areYears = names.every((name) => /^(?:19|20)\d\d$/.test(name));

  if (areValues && !areYears) {
    throw new CsvRefusal(
      header.line,
      `"${names[0]}" is a value, not a column name. Add a line of column names.`,
    );
  }
}
