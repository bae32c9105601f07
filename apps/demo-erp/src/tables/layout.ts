import { CsvRefusal } from './csv-refusal.js';
import type { Row } from './rows.js';

const NUMERIC = /^[-\d.,]+$/;
const TOTAL_LABEL = /^(?:(?:grand |sub)?totals?|sum|合计|总计|小计)[:：]?$/i;

export interface TextColumn {
  name: string;
  cells: string[];
}

/** Turns a header and its rows into columns, refusing anything that is not one plain table. */
export function toColumns(header: Row, records: Row[]): TextColumn[] {
  for (const record of records) checkRecord(header, record);
  checkNoUnits(records);
  checkNoTotal(records);

  return header.cells.flatMap((name, index) => {
    const cells = records.map((record) => record.cells[index] ?? '');

    if (name === '') {
      // Spreadsheets pad a table with columns that hold nothing.
      if (cells.every((cell) => cell === '')) return [];
      throw new CsvRefusal(
        header.line,
        `column ${index + 1} has values but no name. Name it, or remove any title above the header.`,
      );
    }
    if (header.cells.indexOf(name) !== index) {
      throw new CsvRefusal(header.line, `two columns are called "${name}". Rename one.`);
    }
    return [{ name, cells }];
  });
}

function checkRecord(header: Row, { line, cells }: Row): void {
  const named = header.cells.findLastIndex((name) => name !== '') + 1;
  const filled = cells.findLastIndex((cell) => cell !== '') + 1;

  if (cells.length < named || filled > header.cells.length) {
    throw new CsvRefusal(
      line,
      `found ${cells.length} cell(s), but the header on line ${header.line} has ${named}. ` +
        'Remove any title or note around the table, and quote cells that contain the separator.',
    );
  }
  if (named > 1 && header.cells.every((name, index) => name === cells[index])) {
    throw new CsvRefusal(line, 'the header is repeated. Remove this line.');
  }
}

/** A second header row, of units, would turn the numbers beneath it into text. */
function checkNoUnits([first, ...others]: Row[]): void {
  // A record starts with its id or name, and a row of units has neither.
  if (first?.cells[0] !== '' || others.length === 0) return;

  const unit = first.cells.find(
    (cell, index) =>
      /^\D+$/.test(cell) && others.every(({ cells }) => NUMERIC.test(cells[index] ?? '')),
  );
  if (unit === undefined) return;
  throw new CsvRefusal(
    first.line,
    `"${unit}" is in a row of units, not a record. Remove this line.`,
  );
}

/** Served as a record, a row of totals would double every sum. */
function checkNoTotal(records: Row[]): void {
  const last = records.at(-1);
  const index = last?.cells.findIndex((cell) => cell !== '') ?? -1;
  const label = last?.cells[index] ?? '';
  if (!last || !TOTAL_LABEL.test(label)) return;

  // A label that other rows share is a value, such as a kind of measure.
  if (records.some((record) => record !== last && record.cells[index] === label)) return;
  throw new CsvRefusal(last.line, `"${label}" starts a row of totals. Remove this line.`);
}
