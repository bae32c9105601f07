import { createHash } from 'node:crypto';
import { isJsonObject, type Json } from '@bx/json';
import { UpstreamError } from '../connector.js';

export const SET_PAGING = "Set the connector's `paging`";

export function incompleteList(reason: string): UpstreamError {
  const message = `The list would be wrong, so none of it is returned: ${reason}`;
  return new UpstreamError(message, { mayHaveActed: false });
}

/** Catches a list that would come out short or doubled, from what its pages reveal. */
export class ListCheck {
  rowCount = 0;
  total: number | undefined;
  private readonly pageDigests = new Set<string>();
  private ids: Set<string> | undefined = new Set();

  add(rows: Json[], total: number | undefined): void {
    // Some systems count only on the first page, or report 0 past the last.
    if (total !== undefined && (rows.length > 0 || this.total === undefined)) {
      if (this.total !== undefined && total !== this.total) {
        throw incompleteList(`its total changed from ${this.total} to ${total} while it was read`);
      }
      this.total = total;
    }
    if (rows.length === 0) return;
    this.checkNotRepeated(rows);
    this.rowCount += rows.length;
  }

  finish(): void {
    if (this.total === undefined || this.total === this.rowCount) return;
    throw incompleteList(`the system reports ${this.total} rows but sent ${this.rowCount}`);
  }

  private checkNotRepeated(rows: Json[]): void {
    const digest = createHash('sha256').update(JSON.stringify(rows)).digest('base64');
    if (this.pageDigests.has(digest)) throw incompleteList('the system sent one page twice');
    this.pageDigests.add(digest);

    const ids = rows.map((row) => (isJsonObject(row) ? JSON.stringify(row.id ?? null) : 'null'));
    // An `id` that is missing or repeats within one page is not a key.
    if (ids.includes('null') || new Set(ids).size < ids.length) this.ids = undefined;
    for (const id of ids) {
      if (this.ids?.has(id)) throw incompleteList('a row appeared on two pages');
      this.ids?.add(id);
    }
  }
}
