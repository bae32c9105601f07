import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { matchKey, type Placeholder } from '@bx/journal';
import {
  type Connector,
  type Invocation,
  type Operation,
  type Page,
  type RecordRead,
  type Reply,
  UpstreamError,
} from '@bx/plugin';
import { plainName } from '@bx/policy';
import { plainText, withoutEnvelope } from '../writes/current/record-print.js';
import { NO_SUCH_RECORD } from '../writes/current/record-reads.js';
import { idIn, LIKE_A_KEY, type RowKey, rowKeyOf } from '../writes/current/seen-lists.js';
import type { PreviewedWrite } from '../writes/preview.js';
import { possibleIdsIn } from './made-up-ids.js';
import { type Created, type Prediction, predictWrite } from './prediction.js';
import type { Overlay } from './stage.js';

/** The business systems as a rehearsal's or a dry run's writes would leave them. It holds unmasked records. */
export class Predictions implements Overlay {
  readonly seen = new Set<string>();
  /** By the read that shows each one. Null if it is deleted. */
  private readonly records = new Map<string, Json>();
  /** For each list: by the fields that hold a row's id, and then by the id. */
  private readonly rows = new Map<string, Map<string, Map<string | null, Json>>>();
  private readonly created: Created[] = [];
  /** The new records that hold a value, by their read and that value. */
  private readonly holders = new Map<string, Created[]>();
  private readonly origins = new Map<string, Created>();
  private readonly placeholders = new Map<string, Placeholder>();
  private readonly samples = new Map<string, Json>();

  /** A real result shows the shape of later ones better than a schema does. */
  learnFrom(operation: string, result: Json): void {
    this.samples.set(operation, result);
  }

  /** Takes the write as made. */
  apply(write: PreviewedWrite): { result: Json; prediction: Prediction } {
    // Another thread's write may have come since this one's preview.
    const place = write.facts.record && placeOf(write.facts.record);
    const before = place && this.records.has(place) ? this.records.get(place) : write.before;
    const made = predictWrite(write, before, this.samples.get(write.permitted.operation.name));
    this.add(made.prediction);
    return made;
  }

  add({ placeholders, recordKey, record, row, created }: Prediction): void {
    for (const one of placeholders) this.placeholders.set(one.text, one);
    if (recordKey) this.seen.add(recordKey);
    if (record) this.records.set(record.place, record.value);
    if (row) this.rowsOf(row.list, row.key).set(row.key.id, row.value);
    if (!created) return;
    this.created.push(created);
    const fields = withoutEnvelope(created.record);
    if (!created.member || !isJsonObject(fields)) return;
    for (const value of new Set(Object.values(fields).map(plainText))) {
      const key: string = `${created.member.read} ${value}`;
      if (!this.holders.get(key)?.push(created)) this.holders.set(key, [created]);
    }
  }

  placeholdersIn(value: Json): Placeholder[] {
    return possibleIdsIn(value).flatMap((text) => this.placeholders.get(text) ?? []);
  }

  hasChanged(record: RecordRead): boolean {
    return this.records.has(placeOf(record));
  }

  /** The create from which a record that has been read comes, if it is a predicted one. */
  originOf(record: RecordRead): Created | undefined {
    return this.origins.get(placeOf(record));
  }

  /** Whether a read showed a predicted record, or else the ids that a list's predicted rows may have. */
  effectOn(operation: Operation, place?: JsonObject): 'record' | string[] | undefined {
    const key = placeOf({ operation, place });
    if (this.records.has(key) || this.origins.has(key)) return 'record';
    const changed = [...(this.rows.get(key)?.values() ?? [])].flatMap((byId) => [...byId.keys()]);
    const added = this.created
      .filter(({ list }) => list === operation.name)
      .flatMap((one) => this.idsOf(one));
    const ids = [...changed, ...added].filter((id) => id !== null);
    return ids.length > 0 ? ids : undefined;
  }

  /** The same connector, but its reads show the predictions and it can send no write. */
  over(connector: Connector): Connector {
    return {
      operations: connector.operations,
      skipped: connector.skipped,
      resendWindowMs: 0,
      inspectWrite: (operation, args) => connector.inspectWrite(operation, args),
      placeOf: (operation, args) => connector.placeOf(operation, args),
      lookupFor: () => undefined,
      close: () => Promise.resolve(),
      prepare: (operation, args, views) => {
        const send = connector.prepare(operation, args, views);
        if (operation.effect !== 'read')
          return () => Promise.reject(new Error('A predicted write was sent'));
        const place = placeOf({ operation, place: connector.placeOf(operation, args) });
        return (invocation: Invocation) =>
          this.read(operation, args, place, () => send(invocation));
      },
    };
  }

  private async read(
    operation: Operation,
    args: JsonObject,
    place: string,
    send: () => Promise<Reply>,
  ): Promise<Reply> {
    const asCreated = (created: Created | undefined): Json | undefined => {
      if (created) this.origins.set(place, created);
      return created?.record;
    };
    const record = this.records.has(place)
      ? this.records.get(place)
      : asCreated(this.find(operation, args, this.isSurelyKey));
    if (record) return { kind: 'value', value: record };
    // The system must not be asked about an id that is made up, since it may well have that one.
    const isMadeUp = this.placeholdersIn(args).length > 0;
    if (record === null || (isMadeUp && !operation.returns.list)) {
      throw new UpstreamError('There is no such record.', { status: 404, mayHaveActed: false });
    }

    // A key that the code chose can be in a field of another name, which counts once the system has no such record.
    const orCreated = (error: unknown): Reply => {
      const isMissing =
        error instanceof UpstreamError && NO_SUCH_RECORD.includes(error.facts.status ?? 0);
      const value = isMissing && asCreated(this.find(operation, args, this.mayBeKey));
      if (!value) throw error;
      return { kind: 'value', value };
    };
    const reply: Reply = isMadeUp ? { kind: 'value', value: [] } : await send().catch(orCreated);
    const changed = (rows: Json[]): Json[] => rows.flatMap((row) => this.rowNow(place, args, row));
    const added = changed(this.addedTo(operation, args));
    if (reply.kind === 'list') return { kind: 'list', pages: pagesOf(reply.pages, changed, added) };
    if (reply.kind !== 'value' || !Array.isArray(reply.value)) return reply;
    return { ...reply, value: [...changed(reply.value), ...added] };
  }

  private rowsOf(list: string, { fields }: RowKey): Map<string | null, Json> {
    const field = fields.join('\n');
    const byField = this.rows.get(list) ?? new Map<string, Map<string | null, Json>>();
    const byId = byField.get(field) ?? new Map<string | null, Json>();
    this.rows.set(list, byField.set(field, byId));
    return byId;
  }

  /** Nothing if the row is deleted, or no longer has the value that the list was asked for. */
  private rowNow(list: string, args: JsonObject, row: Json): Json[] {
    if (!isJsonObject(row)) return [row];
    for (const [field, byId] of this.rows.get(list) ?? []) {
      const after = byId.get(idIn(row, field.split('\n')));
      if (after === undefined) continue;
      const record = withoutEnvelope(after);
      if (!isJsonObject(record)) return [];
      const hasLeft = Object.entries(args).some((arg) => has(row, arg) && !has(record, arg));
      const now = Object.entries(row).map(([name, old]) => [
        name,
        name in record ? record[name] : old,
      ]);
      return hasLeft ? [] : [Object.fromEntries(now) as JsonObject];
    }
    return [row];
  }

  /** Only bx's simplest filter can be judged here, so a list with any other gains no row. */
  private addedTo(list: Operation, args: JsonObject): Json[] {
    return this.created
      .filter((one) => one.list === list.name)
      .filter((one) => Object.entries(args).every((arg) => hasArgument(one, arg)))
      .map(({ record }) => withoutEnvelope(record));
  }

  /** The latest new record that holds the id which a read asks for, in a field that passes the test. */
  private find(
    read: Operation,
    args: JsonObject,
    isKey: (key: RowKey, keyword: string, row: JsonObject) => boolean,
  ): Created | undefined {
    const holders = Object.values(args).flatMap(
      (id) => this.holders.get(`${read.name} ${plainText(id)}`) ?? [],
    );
    return holders.findLast(({ member, record }) => {
      const row = withoutEnvelope(record);
      if (member?.read !== read.name || !isJsonObject(row)) return false;
      const key = rowKeyOf(row, member.key, args[member.key] ?? null);
      return !!key && isKey(key, member.key, row);
    });
  }

  private readonly isSurelyKey = ({ fields, id }: RowKey, keyword: string): boolean =>
    [plainName(keyword), 'id'].includes(plainName(fields.join())) || this.placeholders.has(id);

  /** A record whose `id` is another is not the one, and an amount or a date is no key. */
  private readonly mayBeKey = (
    { fields, id }: RowKey,
    _keyword: string,
    row: JsonObject,
  ): boolean =>
    !Object.keys(row).some((name) => plainName(name) === 'id') &&
    (LIKE_A_KEY.test(plainName(fields.join())) || /^\D/.test(id));

  private idsOf({ member, record }: Created): (string | null)[] {
    const row = withoutEnvelope(record);
    return Object.entries(isJsonObject(row) ? row : {})
      .filter(
        ([name]) =>
          plainName(name) === plainName(member?.key ?? '') || LIKE_A_KEY.test(plainName(name)),
      )
      .map(([, value]) => plainText(value));
  }
}

function placeOf({ operation, place }: { operation: Operation; place?: JsonObject }): string {
  return matchKey(operation.name, place ?? null);
}

function has(record: Json, [name, value]: [string, Json]): boolean {
  return Object.entries(isJsonObject(record) ? record : {}).some(
    ([field, own]) => plainName(field) === plainName(name) && plainText(own) === plainText(value),
  );
}

function hasArgument({ record, fields }: Created, argument: [string, Json]): boolean {
  return has(withoutEnvelope(record), argument) || has(fields, argument);
}

async function* pagesOf(
  pages: AsyncIterable<Page>,
  changed: (rows: Json[]) => Json[],
  added: Json[],
): AsyncGenerator<Page> {
  let last: Page = { rows: [], path: [] };
  for await (last of pages) yield { ...last, rows: changed(last.rows) };
  if (added.length > 0) yield { ...last, rows: added };
}
