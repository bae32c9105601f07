import { isJsonObject, type Json } from '@bx/json';
import type { Page } from '../connector.js';
import * as envelope from './envelope.js';
import { incompleteList, SET_PAGING } from './list-check.js';

/** Takes the rows out of one list's pages. The first page settles where they are. */
export class PageRows {
  private path: string[] | undefined;
  private columns: string[] | undefined;

  constructor(private readonly configured: string | undefined) {}

  of(body: Json): Page {
    const path = Array.isArray(body) ? [] : (this.path ??= this.locate(body));
    const rows = path && envelope.valueAt(body, path);
    if (!path || !Array.isArray(rows)) {
      throw incompleteList(
        `a page has no ${this.configured ?? 'clear'} array of rows. ${SET_PAGING}`,
      );
    }
    if (!rows.some((row) => Array.isArray(row))) return { rows, path };

    this.columns = columnsOf(body, path) ?? this.columns;
    const { columns } = this;
    return { rows: columns ? rows.map((row) => toRecord(row, columns)) : rows, path };
  }

  /** One setting covers a whole connector, whose operations may not all keep to it. */
  private locate(body: Json): string[] | undefined {
    const found = envelope.findRowsPath(body);
    if (!this.configured) return found;
    const configured = envelope.splitPath(body, this.configured);
    if (Array.isArray(envelope.valueAt(body, configured))) return configured;
    const [key = ''] = found ?? [];
    const isPage = isJsonObject(body) && envelope.isEnvelope('', Object.keys(body), key);
    return isPage || envelope.isUsualRowsKey(key) ? found : undefined;
  }
}

/** A table's header is left behind with its envelope, and masks need the names that it holds. */
function columnsOf(body: Json, rowsPath: string[]): string[] | undefined {
  const table = envelope.valueAt(body, rowsPath.slice(0, -1));
  if (!isJsonObject(table)) return undefined;
  const headers = Object.values(table)
    .flatMap((value) => (isJsonObject(value) ? Object.values(value) : [value]))
    .filter((value) => Array.isArray(value))
    .map((columns) => columns.map(nameOf))
    .filter((names) => names.every((name) => typeof name === 'string'))
    .filter((names) => names.length > 0);
  if (headers.length > 1) throw incompleteList('it is a table whose header is not clear');
  return headers[0];
}

function nameOf(column: Json): Json | undefined {
  return isJsonObject(column)
    ? (column.name ?? column.field ?? column.key ?? column.label)
    : column;
}

function toRecord(row: Json, columns: string[]): Json {
  if (!Array.isArray(row)) return row;
  if (row.length > columns.length || new Set(columns).size < columns.length) {
    throw incompleteList('it is a table whose header does not name each cell once');
  }
  return Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null]));
}
