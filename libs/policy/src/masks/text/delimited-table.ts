import { isNameLike, ruleForName, ruleForPhrase } from '../labels.js';
import type { MaskRules } from '../mask-rules.js';
import { inText, outOfText } from '../stars.js';
import { type Part, UNCLEAR } from './part.js';

const DELIMITERS = ['\t', '|', '│', ';', ','];
/** Prose has these too, so one line of them is no table. */
const PUNCTUATION = [';', ','];
/** Under a Markdown header, or around a table that a terminal drew. */
const RULED_LINE = /^[-+=:|\s\u2500-\u257f]*$/;

interface Cell {
  start: number;
  end: number;
  value: string;
  isQuoted: boolean;
}

/** CSV, TSV, Markdown and the like. A table is taken to go on to the end of its text. */
export function readDelimitedTable(text: string, rules: MaskRules): Part[] | typeof UNCLEAR {
  const tables = DELIMITERS.filter((delimiter) => text.includes(delimiter))
    .flatMap((delimiter) => tableIn(text, delimiter, rules) ?? [])
    .sort((a, b) => (a.rows[0]?.[0]?.start ?? 0) - (b.rows[0]?.[0]?.start ?? 0));
  const [table] = tables;
  if (!table) return [];

  const { rows, width } = table;
  // An unquoted delimiter has shifted some cells, and nothing says which.
  if (rows.some(({ length }) => length > width)) return UNCLEAR;
  const cells = rows.flat();
  const [start = 0, end = 0] = [cells[0]?.start, cells.at(-1)?.end];
  const values = rows.map((row) => row.map(({ value }) => outOfText(value)));
  return [{ start, end, rows: values, print: (masked) => printed(text, cells, masked.flat()) }];
}

function tableIn(
  text: string,
  delimiter: string,
  rules: MaskRules,
): { rows: Cell[][]; width: number } | undefined {
  const lines = linesOf(text, delimiter);
  const named = lines.findIndex((line, at) => {
    const isAlone = ![lines[at - 1], lines[at + 1]].some((other) => (other?.length ?? 0) > 1);
    const isPunctuation = PUNCTUATION.includes(delimiter);
    if (line.length < 2 || (isAlone && isPunctuation) || !line.every(isPlain)) return false;
    const mayBeProse =
      isPunctuation && line.slice(1).some(({ start }) => /\s/.test(text[start - 1] ?? ''));
    return line.some((_, column) => isHeading(rules, line, column, lines[at + 1], mayBeProse));
  });
  if (named < 0) return undefined;

  const width = lines[named]?.length ?? 0;
  const first = lines.findLastIndex(({ length }, at) => at < named && length !== width) + 1;
  return { rows: joinProse(text, lines.slice(first)), width };
}

/** What may be prose counts only next to a value. `amount: 5` is left to another reader. */
function isHeading(
  rules: MaskRules,
  line: Cell[],
  column: number,
  below: Cell[] = [],
  mayBeProse = false,
): boolean {
  const value = line[column]?.value ?? '';
  if (!ruleForName(rules, value) || /[:：]\s*\S/.test(value)) return false;
  const isValue = (cell?: Cell): boolean => !!cell?.value && !isNameLike(cell.value);
  const isAboveValue = below.length === line.length && isValue(below[column]);
  if (!ruleForPhrase(rules, value)) return isAboveValue && !line.some(isValue);
  return !mayBeProse || isAboveValue || isValue(line[column + 1]) || below.some(isValue);
}

/** Neither JSON, markup, nor a sentence that happens to have commas. */
function isPlain({ value, isQuoted }: Cell, at: number): boolean {
  return isQuoted || !(/^[[{(<]["'\w]/.test(value) || (at > 0 && /^(and|or)\s/.test(value)));
}

function linesOf(text: string, delimiter: string): Cell[][] {
  const other = `[^${delimiter}\\r\\n]`;
  const bare = delimiter === '|' ? `(?:\\\\\\||${other})*` : `${other}*`;
  const next = new RegExp(
    `([ \\ufeff]*)(?:"([^"]*(?:""[^"]*)*)" *|(${bare}))([${delimiter}]|\\r\\n?|\\n|$)`,
    'y',
  );
  const lines: Cell[][] = [];
  let line: Cell[] = [];
  for (let match; (match = next.exec(text));) {
    const [, padding = '', quoted, unquoted = '', ending] = match;
    const isQuoted = quoted !== undefined;
    const written = quoted ?? unquoted.trimEnd();
    const start = match.index + padding.length + Number(isQuoted);
    const value = isQuoted ? written.replaceAll('""', '"') : written;
    line.push({ start, end: start + written.length, value, isQuoted });
    if (ending === delimiter) continue;

    const isFramed = '|│'.includes(delimiter) && line.length > 2 && !line[0]?.value && !value;
    if (!line.every((cell) => RULED_LINE.test(cell.value)))
      lines.push(isFramed ? line.slice(1, -1) : line);
    if (!ending) break;
    line = [];
  }
  return lines;
}

/** Lines without the delimiter become one cell, which may hold something else that is masked. */
function joinProse(text: string, lines: Cell[][]): Cell[][] {
  const rows: Cell[][] = [];
  for (const line of lines) {
    const [[last, more] = [], [cell]] = [rows.at(-1), line];
    if (!last || more || !cell || line.length > 1 || last.isQuoted || cell.isQuoted)
      rows.push(line);
    else Object.assign(last, { end: cell.end, value: text.slice(last.start, cell.end) });
  }
  return rows;
}

/** Only the cells that changed are written anew. */
function printed(text: string, cells: Cell[], values: string[]): string {
  let position = cells[0]?.start ?? 0;
  const pieces = cells.map(({ start, end, value, isQuoted }, at) => {
    const masked = values[at] ?? '';
    const written = isQuoted ? inText(masked).replaceAll('"', '""') : inText(masked);
    const piece =
      text.slice(position, start) + (masked === value ? text.slice(start, end) : written);
    position = end;
    return piece;
  });
  return pieces.join('');
}
