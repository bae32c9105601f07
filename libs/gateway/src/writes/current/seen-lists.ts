import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { plainName } from '@bx/policy';
import type { Call } from '../../call.js';
import type { CellScope } from '../../cell-scope.js';
import { plainText } from './record-print.js';

/** A record's id, and the field that holds it. */
export interface RowKey {
  field: string;
  id: string;
}

/** A batch looks for many rows in one long list, so each list is gone through once. */
const indexes = new WeakMap<CellScope, Map<string, Promise<ListIndex>>>();

/** The field in which a record holds the id that its read was given as `keyword`. */
export function rowKeyOf(record: JsonObject, keyword: string, given: Json): RowKey | undefined {
  const id = plainText(given);
  const holders = Object.keys(record).filter((name) => plainText(record[name] ?? null) === id);
  const named = (test: (name: string) => boolean): string | undefined =>
    holders.find((name) => test(plainName(name)));
  const field =
    named((name) => name === plainName(keyword)) ??
    named((name) => name === 'id') ??
    named((name) => /(id|key|code|no|number)$/.test(name)) ??
    holders[0];
  return field === undefined || id === null ? undefined : { field, id };
}

/** The row with this key, as a journalled read of a list gave it to the code. */
export async function findSeenRow(
  call: Call,
  readId: string,
  { field, id }: RowKey,
): Promise<JsonObject | undefined> {
  const known = indexes.get(call.cell) ?? new Map<string, Promise<ListIndex>>();
  const name = `${readId} ${field}`;
  const index = known.get(name) ?? ListIndex.of(call, readId, field);
  indexes.set(call.cell, known.set(name, index));
  return (await index).find(id);
}

/** Holds only where each row is. A long list's rows stay in the journal. */
class ListIndex {
  /** Null for an id that several rows have, which is then no id. */
  private readonly chunkOf = new Map<string | null, number | null>();
  private opened: { chunk: number; rows: Promise<Json[]> } | undefined;

  private constructor(
    private readonly field: string,
    private readonly open: (chunk: number) => Promise<Json[]>,
  ) {}

  static async of({ journal, identity }: Call, readId: string, field: string): Promise<ListIndex> {
    const outcome = await journal.outcomeOf(identity.tenant, readId);
    const { result = null, chunks = 0 } = outcome && 'result' in outcome ? outcome : {};
    const last = chunks > 0 && isJsonObject(result) ? result.rows : result;
    const index = new ListIndex(field, async (chunk) => {
      if (chunk < chunks) return journal.chunkAt(identity.tenant, readId, chunk);
      return Array.isArray(last) ? last : [];
    });
    for (let chunk = 0; chunk <= chunks; chunk++) {
      for (const row of await index.open(chunk)) {
        const id = index.idOf(row);
        index.chunkOf.set(id, index.chunkOf.has(id) ? null : chunk);
      }
    }
    return index;
  }

  async find(id: string): Promise<JsonObject | undefined> {
    const chunk = this.chunkOf.get(id);
    if (typeof chunk !== 'number') return undefined;
    if (this.opened?.chunk !== chunk) this.opened = { chunk, rows: this.open(chunk) };
    return (await this.opened.rows).find((row) => this.idOf(row) === id) as JsonObject | undefined;
  }

  private idOf(row: Json): string | null {
    return isJsonObject(row) ? plainText(row[this.field] ?? null) : null;
  }
}
