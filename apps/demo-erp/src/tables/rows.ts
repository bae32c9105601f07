import { CsvError, parse } from 'csv-parse/sync';
import { CsvRefusal } from './csv-refusal.js';

const SEPARATORS = [',', ';', '\t', '|'];

export interface Row {
  line: number;
  cells: string[];
}

/** Splits the text into trimmed cells, leaving out rows with nothing in them. */
export function splitRows(text: string): { separator?: string; rows: Row[] } {
  // Excel lets a first line such as "sep=;" name the separator.
  const [preamble = '', declared] = /^\s*(?:sep=(.)\n\s*?)?(?<=^|\n)/i.exec(text) ?? [];
  const body = text.slice(preamble.length);
  const firstLine = preamble.split('\n').length;

  const separator = declared ?? findSeparator(body, firstLine);
  // With one column, any separator splits a row, so a title above the header cannot pass for one.
  return { separator, rows: split(body, separator ? [separator] : SEPARATORS, firstLine) };
}

function findSeparator(body: string, firstLine: number): string | undefined {
  const unquoted = body.slice(0, 100_000).replace(/"[^"]*"/g, '');
  const [header = '', ...others] = unquoted.split('\n').filter((line) => line.trim() !== '');
  const sample = others.slice(0, 20);

  const inHeader = SEPARATORS.filter((mark) => header.includes(mark));
  if (inHeader.length <= 1) return inHeader[0];

  const fitting = inHeader.filter((mark) =>
    sample.every((line) => line.split(mark).length === header.split(mark).length),
  );
  if (fitting.length === 1) return fitting[0];

  const marks = inHeader.map((mark) => JSON.stringify(mark)).join(' or ');
  throw new CsvRefusal(
    firstLine,
    `the separator could be ${marks}. Name it in a first line such as "sep=;".`,
  );
}

function split(body: string, separators: string[], firstLine: number): Row[] {
  const rows: Row[] = [];
  let line = firstLine;

  for (const record of parseRecords(body, separators, firstLine)) {
    const cells = record.map((cell) => cell.trim());
    if (cells.some((cell) => cell !== '')) rows.push({ line, cells });
    line += linesIn(record);
  }
  return rows;
}

function parseRecords(body: string, delimiter: string[], firstLine: number): string[][] {
  const options = { delimiter, record_delimiter: '\n', relax_column_count: true, trim: true };
  // Most large exports quote nothing, and plain splitting reads them ten times faster.
  if (!body.includes('"') && delimiter.length === 1) {
    return body.split('\n').map((line) => line.split(delimiter.join('')));
  }

  try {
    // relax_quotes lets an inch mark (5" bolt) stand in a cell that is not quoted.
    return parse(body, { ...options, relax_quotes: true });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;

    // The parser notices an open quote only at the end, so count the rows that came before it.
    const count = Number(error.records);
    const intact = count > 0 ? parse(body, { ...options, relax_quotes: true, to: count }) : [];
    const line = intact.reduce((sum, record) => sum + linesIn(record), firstLine);
    throw new CsvRefusal(line, 'a quoted cell is not closed properly. Write a quote in it as "".');
  }
}

function linesIn(record: string[]): number {
  return record.reduce(
    (lines, cell) => (cell.includes('\n') ? lines + cell.split('\n').length - 1 : lines),
    1,
  );
}
