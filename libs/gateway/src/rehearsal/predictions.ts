import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { matchKey, type Placeholder } from '@bx/journal';
import {
  type Collection,
  type Connector,
  type Invocation,
  type Operation,
  type Page,
  type Reply,
  UpstreamError,
} from '@bx/plugin';
import { leavesOf, plainName } from '@bx/policy';
import { predicted } from '../writes/current/own-changes.js';
import { plainText, withoutEnvelope } from '../writes/current/record-print.js';
import { idIn, listKeyOf, type RowKey, rowKeyOf } from '../writes/current/seen-lists.js';
import type { PreviewedWrite } from '../writes/preview.js';
import { predictResult } from './predicted-result.js';

/** The two kinds of made-up id. */
const ID_TEXTS = /9\d{8}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

interface Created {
  collection: Collection;
  /** As a read of it would answer. */
  record: Json;
  /** The write's parameters, such as the parent in its path. */
  fields: JsonObject;
}

/** The business systems as a rehearsal's writes would leave them. It holds unmasked records. */
export class Predictions {
  /** By the read that shows each one. Null if it is deleted. */
  private readonly records = new Map<string, Json>();
  /** For each list: by the fields that hold a row's id, and then by the id. */
  private readonly rows = new Map<string, Map<string, Map<string | null, Json>>>();
  private readonly created: Created[] = [];
  private readonly placeholders = new Map<string, Placeholder>();
  private readonly samples = new Map<string, Json>();

  /** A real result shows the shape of later ones better than a schema does. */
  learnFrom(operation: string, result: Json): void {
    this.samples.set(operation, result);
  }

  /** Takes the write as made, and returns its reply. */
  apply(write: PreviewedWrite): Reply {
    const { call, permitted, facts, before, planned } = write;
    const after = before === undefined ? facts.applyTo(null) : predicted(write, before);
    const sample = this.samples.get(permitted.operation.name);
    const { value, madeUp } = predictResult(permitted.operation, withoutEnvelope(after), sample);
    // A write that an earlier request holds is in the journal under that request's id for it.
    const callId = planned?.id ?? call.id;
    for (const one of madeUp) this.placeholders.set(one.text, { ...one, callId });

    if (before !== undefined) this.change(write, before, after);
    else if (facts.collection) {
      const record = isJsonObject(value) ? value : after;
      this.created.push({ collection: facts.collection, record, fields: facts.fields });
    }
    return { kind: 'value', value };
  }

  placeholdersIn(value: Json): Placeholder[] {
    const texts = leavesOf(value).flatMap(({ leaf }) => scalarText(leaf).match(ID_TEXTS) ?? []);
    return [...new Set(texts)].flatMap((text) => this.placeholders.get(text) ?? []);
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
          return () => Promise.reject(new Error('A rehearsal wrote'));
        const place = matchKey(operation.name, connector.placeOf(operation, args) ?? null);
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
    const record = this.records.has(place) ? this.records.get(place) : this.find(operation, args);
    if (record) return { kind: 'value', value: record };
    // The system must not be asked about an id that is made up, since it may well have that one.
    const isMadeUp = this.placeholdersIn(args).length > 0;
    if (record === null || (isMadeUp && !operation.returns.list)) {
      throw new UpstreamError('There is no such record.', { status: 404, mayHaveActed: false });
    }

    const reply: Reply = isMadeUp ? { kind: 'value', value: [] } : await send();
    const added = this.addedTo(operation, args);
    const changed = (rows: Json[]): Json[] => rows.flatMap((row) => this.rowNow(place, args, row));
    if (reply.kind === 'list') return { kind: 'list', pages: pagesOf(reply.pages, changed, added) };
    if (reply.kind !== 'value' || !Array.isArray(reply.value)) return reply;
    return { ...reply, value: [...changed(reply.value), ...added] };
  }

  private change({ facts: { record } }: PreviewedWrite, before: Json, after: Json): void {
    if (!record) return;
    const [envelope] = before === withoutEnvelope(before) ? [] : Object.keys(before as JsonObject);
    const shown = envelope && after ? { [envelope]: withoutEnvelope(after) } : after;
    this.records.set(matchKey(record.operation.name, record.place), shown);

    const { list } = record;
    const row = withoutEnvelope(before);
    const key = list && isJsonObject(row) && listKeyOf(row, record);
    if (key) this.rowsOf(matchKey(list.operation.name, list.place), key).set(key.id, after);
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
      .filter(({ collection }) => collection.list?.name === list.name)
      .filter((one) => Object.entries(args).every((arg) => hasArgument(one, arg)))
      .map(({ record }) => withoutEnvelope(record));
  }

  private find(read: Operation, args: JsonObject): Json | undefined {
    return this.created.findLast(({ collection: { member }, record }) => {
      const row = withoutEnvelope(record);
      if (member?.operation.name !== read.name || !isJsonObject(row)) return false;
      const key = rowKeyOf(row, member.key, args[member.key] ?? null);
      const isNamed = !!key && [plainName(member.key), 'id'].includes(plainName(key.fields.join()));
      return isNamed || (!!key && this.placeholders.has(key.id));
    })?.record;
  }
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
