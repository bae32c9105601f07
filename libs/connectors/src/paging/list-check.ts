import { createHash } from 'node:crypto';
import { isJsonObject, type Json, scalarText } from '@bx/contract';
import { type Page, UpstreamError } from '@bx/plugin';
import { plainName, valueAt } from './envelope.js';

const SET_PAGING =
  "Set `paging` for this operation or its connector, or the operation's `paging: none` to take one response as it is";
const PAGE_TWICE = 'the system sent one page twice';

type Id = string | number | null;

export function incompleteList(reason: string, body?: Json): UpstreamError {
  const message = `The list would be wrong, so none of it is returned: ${reason}`;
  return new UpstreamError(message, { body, mayHaveActed: false });
}

export function needsPaging(reason: string, advice = ''): UpstreamError {
  return incompleteList(`${reason}. ${SET_PAGING}${advice}`);
}

/** Catches a list that would come out short or doubled, from what its pages reveal. */
export class ListCheck {
  rowCount = 0;
  total: number | undefined;
  private readonly pageDigests = new Set<string>();
  private ids: Set<Id> | undefined = new Set();
  private key: string | undefined;

  /** `idField` is what config says tells rows apart. */
  constructor(private readonly idField?: string) {}

  add({ rows, path }: Page, total: number | undefined): void {
    // Some systems count only on the first page, or report 0 past the last.
    if (total !== undefined && (rows.length > 0 || this.total === undefined)) {
      if (this.total !== undefined && total !== this.total) {
        throw incompleteList(
          `its total changed from ${this.total} to ${total} while it was read. Try again`,
        );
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
    throw needsPaging(`the system reports ${this.total} rows but sent ${this.rowCount}`);
  }

  /** By its key if rows have one, so that a row which was edited meanwhile is still itself. */
  isSameRow(one: Json | undefined, other: Json | undefined): boolean {
    if (one === undefined || other === undefined) return false;
    if (this.ids && this.key) return idOf(one, this.key) === idOf(other, this.key);
    return JSON.stringify(one) === JSON.stringify(other);
  }

  private checkNotRepeated(rows: Json[], key: string): void {
    const ids = new Set(rows.map((row) => idOf(row, key)));
    // A field that is missing, or that was only guessed and repeats within a page, is not a key.
    const repeats = ids.size < rows.length;
    if (ids.has(null) || (repeats && !this.idField)) this.ids = undefined;
    else if (repeats) throw incompleteList(`two rows have the same ${key}`);
    if (!this.ids) return this.checkNewContent(rows);

    const known = this.ids.size;
    for (const id of ids) this.ids.add(id);
    const added = this.ids.size - known;
    if (added === 0) throw needsPaging(PAGE_TWICE);
    if (added < ids.size)
      throw incompleteList(`a row appeared on two pages. Try again. If it recurs: ${SET_PAGING}`);
  }

  private checkNewContent(rows: Json[]): void {
    const digest = createHash('sha256').update(JSON.stringify(rows)).digest('base64');
    if (this.pageDigests.has(digest)) throw needsPaging(PAGE_TWICE);
    this.pageDigests.add(digest);
  }
}

/** Numbers stay numbers, which a set compares several times sooner than text. */
function idOf(row: Json, key: string): Id {
  const id = isJsonObject(row) ? (row[key] ?? null) : null;
  return id === null || typeof id === 'number' ? id : JSON.stringify(id);
}

/** Where each of the `others` is among the rows, or -1. */
export function placesIn(rows: Json[], others: Json[], key: string): number[] {
  const identityOf = (row: Json): string => scalarText(valueAt(row, [key]) ?? row);
  const places = new Map(rows.map((row, place) => [identityOf(row), place]));
  return others.map((row) => places.get(identityOf(row)) ?? -1);
}

/** `id`, or the `InvoiceID` of a list called `Invoices`. */
export function guessKey(row: Json | undefined, listName = ''): string {
  const keys = isJsonObject(row) ? Object.keys(row) : [];
  const own = `${plainName(listName).replace(/ies$/, 'y').replace(/s$/, '')}id`;
  const named = (wanted: string): string | undefined =>
    keys.find((key) => plainName(key) === wanted);
  return named('id') ?? named('uuid') ?? named(own) ?? 'id';
}
