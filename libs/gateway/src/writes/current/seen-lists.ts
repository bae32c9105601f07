import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { RecordRead } from '@bx/plugin';
import { plainName } from '@bx/policy';
import type { Call } from '../../call.js';
import type { CellScope } from '../../cell-scope.js';
import { plainText } from './record-print.js';

/** A record's id, and the fields that hold it. */
export interface RowKey {
  fields: string[];
  id: string;
}

/** For a field's plain name. */
export const LIKE_A_KEY = /(id|key|code|no|number)$/;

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
    named((name) => LIKE_A_KEY.test(name)) ??
    holders[0];
  return field === undefined || id === null ? undefined : { fields: [field], id };
}

/** What picks a write's record out of its list. */
export function listKeyOf(record: JsonObject, { list, args }: RecordRead): RowKey | undefined {
  if (!list?.keyFields) return list && rowKeyOf(record, list.key, args[list.key] ?? null);
  const id = idIn(record, list.keyFields);
  return id === null ? undefined : { fields: list.keyFields, id };
}

export function idIn(row: Json, fields: string[]): string | null {
  const parts = fields.map((field) => (isJsonObject(row) ? plainText(row[field] ?? null) : null));
  return parts.includes(null)
    ? null
    : parts.length > 1
      ? JSON.stringify(parts)
      : (parts[0] ?? null);
}

/** The row with this key, as a journalled read of a list gave it to the code. */
export async function findSeenRow(
  call: Call,
  read: { id: string; operation: string },
  { fields, id }: RowKey,
  { operation, alikeIn }: RecordRead,
): Promise<JsonObject | undefined> {
  const known = indexes.get(call.cell) ?? new Map<string, Promise<ListIndex>>();
  const name = `${read.id} ${operation.name} ${fields.join()}`;
  const alike = alikeIn && ((row: Json): Json[] => alikeIn(read.operation, row));
  const index = known.get(name) ?? ListIndex.of(call, read.id, fields, alike);
  indexes.set(call.cell, known.set(name, index));
  return (await index).find(id);
}

/** Holds only where each row is. A long list's rows stay in the journal. */
class ListIndex {
  /** Null for a guessed id that several rows have, which is then no id. */
  private readonly chunkOf = new Map<string | null, number | null>();
  private opened: { chunk: number; rows: Promise<Json[]> } | undefined;

  private constructor(
    private readonly fields: string[],
    private readonly open: (chunk: number) => Promise<Json[]>,
  ) {}

  static async of(
    { journal, identity }: Call,
    readId: string,
    fields: string[],
    alike?: (row: Json) => Json[],
  ): Promise<ListIndex> {
    const outcome = await journal.outcomeOf(identity.tenant, readId);
    const {
      result = null,
      chunks = 0,
      predictedIds = [],
    } = outcome && 'result' in outcome ? outcome : {};
    const last = chunks > 0 && isJsonObject(result) ? result.rows : result;
    const index = new ListIndex(fields, async (chunk) => {
      const rows = chunk < chunks ? await journal.chunkAt(identity.tenant, readId, chunk) : last;
      if (alike) return [rows ?? null].flat().flatMap(alike);
      return Array.isArray(rows) ? rows : [];
    });
    for (let chunk = 0; chunk <= chunks; chunk++) {
      for (const row of await index.open(chunk)) {
        const id = idIn(row, fields);
        index.chunkOf.set(id, index.chunkOf.has(id) && !alike ? null : chunk);
      }
    }
    for (const id of predictedIds) index.chunkOf.delete(id);
    return index;
  }

  async find(id: string): Promise<JsonObject | undefined> {
    const chunk = this.chunkOf.get(id);
    if (typeof chunk !== 'number') return undefined;
    if (this.opened?.chunk !== chunk) this.opened = { chunk, rows: this.open(chunk) };
    return (await this.opened.rows).find((row) => idIn(row, this.fields) === id) as
      JsonObject | undefined;
  }
}
