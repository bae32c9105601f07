import type { AuditExportQuery, AuditRecord } from '@bx/contract';
import { stringify } from 'csv-stringify/sync';
import { ANY_SIZE } from './stored-records.js';

/** Past 32,767 characters Excel spills a cell into the next rows, where it is no longer quoted. */
const MAX_CELL_CHARS = 32_000;
const BYTE_ORDER_MARK = '\uFEFF';

/** Some spreadsheets trim a cell before they look for a formula, and some take full-width signs. */
const FORMULA_LIKE = /^([\t\r\n]|[\s\p{Cc}]*[=+\-@＝＋－＠])/u;

/** Where Excel separates by semicolons, it sees no quotes here, and starts a cell after each of these. */
const BREAK_BEFORE_FORMULA = /[;\r\n](?=[\p{Zs}\t"]*[=+\-@＝＋－＠])/gu;

const CSV_COLUMNS = [
  'seq',
  'at',
  'kind',
  'subject',
  'agent',
  'operation',
  'outcome',
  'sessionId',
  'runId',
  'cellId',
  'callId',
  'detail',
  'payload',
  'payloadBytes',
  'erased',
  'hash',
  'withheld',
] satisfies (keyof AuditRecord)[];

export interface ExportFormat {
  mediaType: string;
  maxPayloadBytes: number;
  heading: string;
  write(records: AuditRecord[]): string;
}

export const EXPORT_FORMATS: Record<AuditExportQuery['format'], ExportFormat> = {
  jsonl: {
    mediaType: 'application/x-ndjson',
    maxPayloadBytes: ANY_SIZE,
    heading: '',
    write: (records) => records.map((record) => `${JSON.stringify(record)}\n`).join(''),
  },
  csv: {
    mediaType: 'text/csv; charset=utf-8',
    maxPayloadBytes: MAX_CELL_CHARS,
    // Without the mark, Excel reads UTF-8 as the system's code page.
    heading: `${BYTE_ORDER_MARK}${CSV_COLUMNS.join(',')}\r\n`,
    write: (records) =>
      stringify(
        records.map((record) => CSV_COLUMNS.map((column) => toCell(record[column]))),
        { record_delimiter: 'windows', quoted_string: true },
      ),
  },
};

function toCell(value: unknown): string | number | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'number') return value;
  const text =
    typeof value === 'string'
      ? value.replace(BREAK_BEFORE_FORMULA, "$&'")
      : JSON.stringify(value).replace(BREAK_BEFORE_FORMULA, String.raw`\u003b`);
  const fitting =
    text.length > MAX_CELL_CHARS ? `${text.slice(0, MAX_CELL_CHARS).toWellFormed()}… (cut)` : text;
  return FORMULA_LIKE.test(fitting) ? `'${fitting}` : fitting;
}
