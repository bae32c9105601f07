import { createHash } from 'node:crypto';
import { isJsonObject, type Json } from '@bx/json';
import { type Page, UpstreamError } from '../connector.js';
import { plainName } from './envelope.js';

export const SET_PAGING = "Set the connector's `paging`";

export function incompleteList(reason: string, body?: Json): UpstreamError {
  const message = `The list would be wrong, so none of it is returned: ${reason}`;
  return new UpstreamError(message, { body, mayHaveActed: false });
}

/** Catches a list that would come out short or doubled, from what its pages reveal. */
export class ListCheck {
  rowCount = 0;
  total: number | undefined;
  private readonly pageDigests = new Set<string>();
  private ids: Set<string> | undefined = new Set();
  private key: string | undefined;

  /** `idField` is what config says tells rows apart. */
  constructor(private readonly idField?: string) {}

  add({ rows, path }: Page, total: number | undefined): void {
    // Some systems count only on the first page, or report 0 past the last.
    if (total !== undefined && (rows.length > 0 || this.total === undefined)) {
      if (this.total !== undefined && total !== this.total) {
        throw incompleteList(`its total changed from ${this.total} to ${total} while it was read`);
      }
      this.total = total;
    }
    if (rows.length === 0) return;
    this.key ??= this.idField ?? guessKey(rows[0], path.at(-1));
    this.checkNotRepeated(rows, this.key);
    this.rowCount += rows.length;
  }

  finish(): void {
    if (this.total === undefined || this.total === this.rowCount) return;
    throw incompleteList(`the system reports ${this.total} rows but sent ${this.rowCount}`);
  }

  private checkNotRepeated(rows: Json[], key: string): void {
    const ids = rows.map((row) => (isJsonObject(row) ? JSON.stringify(row[key] ?? null) : 'null'));
    // A field that is missing, or that was only guessed and repeats within a page, is not a key.
    const repeats = new Set(ids).size < ids.length;
    if (ids.includes('null') || (repeats && !this.idField)) this.ids = undefined;
    else if (repeats) throw incompleteList(`two rows have the same ${key}`);

    // Where ids tell rows apart they tell pages apart too, at a fraction of the cost.
    const content = this.ids ? ids.join() : JSON.stringify(rows);
    const digest = createHash('sha256').update(content).digest('base64');
    if (this.pageDigests.has(digest)) throw incompleteList('the system sent one page twice');
    this.pageDigests.add(digest);

    for (const id of ids) {
      if (this.ids?.has(id)) throw incompleteList('a row appeared on two pages');
      this.ids?.add(id);
    }
  }
}

/** `id`, or the `InvoiceID` of a list called `Invoices`. */
function guessKey(row: Json | undefined, listName = ''): string {
  const keys = isJsonObject(row) ? Object.keys(row) : [];
  const own = `${plainName(listName).replace(/ies$/, 'y').replace(/s$/, '')}id`;
  const named = (wanted: string): string | undefined =>
    keys.find((key) => plainName(key) === wanted);
  return named('id') ?? named('uuid') ?? named(own) ?? 'id';
}
