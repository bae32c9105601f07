import { isJsonObject, type Json, tableHeaders } from '@bx/contract';
import type { Page } from '@bx/plugin';
import * as envelope from './envelope.js';
import { incompleteList, needsPaging } from './list-check.js';
import { PageErrors, saysSuccess } from './page-errors.js';
import type { PagingPlan } from './paging-plan.js';

/** Takes the rows out of one list's pages. The first page settles where they are. */
export class PageRows {
  private path: string[] | undefined;
  private columns: string[] | undefined;
  private readonly errors = new PageErrors();

  constructor(private readonly plan: Pick<PagingPlan, 'rows' | 'declaresRows'>) {}

  of(body: Json): Page {
    if (body === null) return { rows: [], path: this.path ?? [] };
    const path = Array.isArray(body) ? [] : (this.path ??= this.locate(body));
    const rows = path && envelope.valueAt(body, path);
    const expected = path ?? this.plan.rows?.split('.') ?? envelope.findNullRows(body);
    this.errors.check(body, expected ?? ['']);
    if (!path || !Array.isArray(rows)) {
      if (this.omitsRows(body, expected ?? [''])) return { rows: [], path: expected ?? [] };
      throw needsPaging(`a page has no ${this.plan.rows ?? 'clear'} array of rows`);
    }
    if (!rows.some((row) => Array.isArray(row))) return { rows, path };

    this.columns = columnsOf(body, path) ?? this.columns;
    const { columns } = this;
    return { rows: columns ? rows.map((row) => toRecord(row, columns)) : rows, path };
  }

  /** Some systems leave an empty array out, or send null. Anything else in its place may be an error. */
  private omitsRows(body: Json, path: string[]): boolean {
    const rows = envelope.valueAt(body, path);
    const fields = envelope.fieldsAround(body, path);
    const isQuiet = Object.entries(fields).every(
      ([key, value]) => !value || envelope.isPagingField(key) || envelope.isAside(key),
    );
    if (rows === null) return isQuiet || saysSuccess(fields);
    const isExpected =
      (this.plan.declaresRows || envelope.totalOf(fields) === 0) && isJsonObject(body);
    return rows === undefined && isExpected && (isQuiet || saysSuccess(fields));
  }

  /** One setting covers a whole connector, whose operations may not all keep to it. */
  private locate(body: Json): string[] | undefined {
    const found = envelope.findRowsPath(body);
    if (!this.plan.rows) return found;
    const configured = envelope.splitPath(body, this.plan.rows);
    if (Array.isArray(envelope.valueAt(body, configured))) return configured;
    const [key = ''] = found ?? [];
    const isPage = isJsonObject(body) && envelope.isEnvelope('', Object.keys(body), key);
    // Descriptions get the case or the plural of their own keys wrong.
    const stem = (name: string): string => name.toLowerCase().replace(/s$/, '');
    const isSameName = stem(key) === stem(this.plan.rows);
    return isPage || isSameName || envelope.isUsualRowsKey(key) ? found : undefined;
  }
}

/** A table's header is left behind with its envelope, and masks need the names that it holds. */
function columnsOf(body: Json, rowsPath: string[]): string[] | undefined {
  const table = envelope.valueAt(body, rowsPath.slice(0, -1));
  const [header, other] = isJsonObject(table) ? tableHeaders(table) : [];
  if (other) throw incompleteList('it is a table whose header is not clear');
  return header;
}

function toRecord(row: Json, columns: string[]): Json {
  if (!Array.isArray(row)) return row;
  if (row.length > columns.length || new Set(columns).size < columns.length) {
    throw incompleteList('it is a table whose header does not name each cell once');
  }
  return Object.fromEntries(columns.map((name, index) => [name, row[index] ?? null]));
}
