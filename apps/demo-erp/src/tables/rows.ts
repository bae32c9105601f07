import { CsvError, parse } from 'csv-parse/sync';
import { CsvRefusal } from './csv-refusal.js';
import { findSeparator, SEPARATORS } from './separator.js';

const UNCLOSED_QUOTE = 'a quoted cell is not closed properly. Write a quote in it as "".';

const PARSER_OPTIONS = {
  record_delimiter: '\n',
  trim: true,
  // Row lengths are checked later, with a better message.
  relax_column_count: true,
  // Lets an inch mark (5" bolt) stand in a cell that is not quoted.
  relax_quotes: true,
};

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

function split(body: string, separators: string[], firstLine: number): Row[] {
  const rows: Row[] = [];
  let line = firstLine;

  for (const record of parseRecords(body, separators, firstLine)) {
    // A relaxed parser keeps an unclosed quote as text, and swallows the rows up to the next one.
    if (record.some((cell) => /^"[^"]*\n/.test(cell) && !body.includes(quoted(cell)))) {
      throw new CsvRefusal(line, UNCLOSED_QUOTE);
    }

    const cells = record.map((cell) => cell.trim());
    if (cells.some((cell) => cell !== '')) rows.push({ line, cells });
    line += linesIn(record);
  }
  return rows;
}

function parseRecords(body: string, delimiter: string[], firstLine: number): string[][] {
  // Most large exports quote nothing, and plain splitting reads them much faster.
  if (!body.includes('"') && delimiter.length === 1) {
    return body.split('\n').map((line) => line.split(delimiter.join('')));
  }

  try {
    return parse(body, { ...PARSER_OPTIONS, delimiter });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;

    // The parser notices an open quote only at the end, so count the rows that came before it.
    const count = Number(error.records);
    const intact = count > 0 ? parse(body, { ...PARSER_OPTIONS, delimiter, to: count }) : [];
    const line = intact.reduce((sum, record) => sum + linesIn(record), firstLine);
    throw new CsvRefusal(line, UNCLOSED_QUOTE);
  }
}

function quoted(cell: string): string {
  return `"${cell.replaceAll('"', '""')}"`;
}

function linesIn(record: string[]): number {
  return record.reduce(
    (lines, cell) => (cell.includes('\n') ? lines + cell.split('\n').length - 1 : lines),
    1,
  );
}
