// `bx.save`: files for the person who asked, which become the cell's artifacts.

import { Decimal } from 'decimal.js';
import { BxError, invalid } from './errors.js';
import { BxFile, type WireFile } from './file.js';
import { disarm, disarmBytes } from './inert-csv.js';
import { columnsOf } from './shared.js';
import { encode, isRecord } from './wire.js';

const MAX_FILES = 20;
const MAX_BYTES = 20_000_000;
const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .()-]{0,94}\.(csv|json|md|txt)$/u;
/** Without it, Excel does not read the file as UTF-8. */
const BYTE_ORDER_MARK = '\uFEFF';

const FORMATS = {
  csv: { mediaType: 'text/csv', write: toCsv },
  json: { mediaType: 'application/json', write: (value: unknown) => encode(value) },
  md: { mediaType: 'text/markdown', write: needsText },
  txt: { mediaType: 'text/plain', write: needsText },
};

const saved = new Map<string, { file: BxFile; summary: string }>();

/** Text is saved as it is, and a name that is used again replaces the file. */
export function save(value: unknown, name: string): string {
  const extension = NAME.exec(name)?.[1] as keyof typeof FORMATS | undefined;
  if (!extension) {
    throw invalid(
      'Use bx.save(value, name), with a plain file name that ends in .csv, .json, .md or .txt. For other formats, save from Python.',
    );
  }
  const { mediaType, write } = FORMATS[extension];
  const content =
    typeof value === 'string' ? value : value instanceof BxFile ? value.bytes : write(value);
  const file = new BxFile(extension === 'csv' ? inert(content) : content, name, mediaType);

  const others = [...saved.values()].filter((other) => other.file.name !== name);
  const bytes = others.reduce((sum, other) => sum + other.file.bytes.length, file.bytes.length);
  if (others.length >= MAX_FILES || bytes > MAX_BYTES) {
    throw new BxError('too_large', `A cell may save ${MAX_FILES} files, of 20 MB together.`);
  }
  const rows = Array.isArray(value) ? `${value.length} rows, ` : '';
  saved.set(name, { file, summary: `${rows}${file.bytes.length} bytes` });
  return name;
}

/** At the end of a cell. */
export function takeSaved(): (WireFile & { summary: string })[] {
  const files = [...saved.values()].map(({ file, summary }) => ({ ...file.toWire(), summary }));
  saved.clear();
  return files;
}

function inert(content: string | Uint8Array): string | Uint8Array {
  return typeof content === 'string' ? disarm(content) : disarmBytes(content);
}

function needsText(): never {
  throw invalid('A .md or .txt file takes text.');
}

function toCsv(rows: unknown): string {
  if (!Array.isArray(rows) || !rows.every(isRecord)) {
    throw invalid('A .csv file takes an array of objects, one for each row.');
  }
  const columns = columnsOf(rows);
  const lines = [columns, ...rows.map((row) => columns.map((name) => row[name]))];
  return BYTE_ORDER_MARK + lines.map((cells) => `${cells.map(toField).join(',')}\r\n`).join('');
}

function toField(value: unknown): string {
  if (value === null || value === undefined || Number.isNaN(value)) return '';
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  if (value instanceof Decimal) return value.toFixed();
  if (value instanceof Date) return value.toISOString();

  const text = typeof value === 'string' ? value : encode(value);
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
