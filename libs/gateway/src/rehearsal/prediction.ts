// What one write would answer, and what it would leave for later reads to find.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { matchKey, type Placeholder } from '@bx/journal';
import { isToken } from '@bx/policy';
import { Disclosure } from '../disclosure.js';
import { predicted } from '../writes/current/own-changes.js';
import { withoutEnvelope } from '../writes/current/record-print.js';
import { listKeyOf, type RowKey } from '../writes/current/seen-lists.js';
import type { PreviewedWrite } from '../writes/preview.js';
import { predictResult, valueAt } from './predicted-result.js';

export interface Created {
  /** The names of the reads that will show it. */
  list?: string;
  member?: { read: string; key: string };
  /** As a read of it would answer. */
  record: Json;
  /** The write's parameters, such as the parent in its path. */
  fields: JsonObject;
  /** The fields that the write gave it. The system chooses the others. */
  given: string[];
}

/** Plain JSON, so that a dry run can store it. It is unmasked. */
export interface Prediction {
  placeholders: Placeholder[];
  recordKey?: string;
  /** By the read that shows it. Null if it is deleted. */
  record?: { place: string; value: Json };
  row?: { list: string; key: RowKey; value: Json };
  created?: Created;
}

/** `before` is the write's record now, and `sample` an earlier real result. `result` is masked. */
export function predictWrite(
  write: PreviewedWrite,
  before: Json | undefined,
  sample: Json | undefined,
): { result: Json; prediction: Prediction } {
  const { call, permitted, facts, reading, planned, recordKey } = write;
  const after = before === undefined ? facts.applyTo(null) : predicted(write, before);
  // The system may answer with less than the record, which this caller must then not learn here.
  const known = reading?.readable === undefined ? facts.applyTo(null) : after;
  const { value, madeUp } = predictResult(permitted.operation, withoutEnvelope(known), sample);
  const result = new Disclosure(call, permitted).ofWrite({ kind: 'value', value });

  // A write that an earlier request holds is in the journal under that request's id for it.
  const callId = planned?.id ?? call.id;
  const placeholders = madeUp.flatMap(({ text, path }) => {
    const shown = valueAt(result, path);
    return (isToken(shown) ? [text, shown] : [text]).map((one) => ({ text: one, path, callId }));
  });
  const left = before === undefined ? creation(write, value, after) : change(write, before, after);
  return { result, prediction: { placeholders, recordKey, ...left } };
}

function creation({ facts }: PreviewedWrite, reply: Json, given: Json): Partial<Prediction> {
  if (!facts.collection) return {};
  const { list, member } = facts.collection;
  const body = withoutEnvelope(given);
  return {
    created: {
      list: list?.name,
      member: member && { read: member.operation.name, key: member.key },
      record: isJsonObject(reply) ? reply : given,
      fields: facts.fields,
      given: isJsonObject(body) ? Object.keys(body) : [],
    },
  };
}

function change(
  { facts: { record } }: PreviewedWrite,
  before: Json,
  after: Json,
): Partial<Prediction> {
  if (!record) return {};
  const row = withoutEnvelope(before);
  const [envelope] = before === row ? [] : Object.keys(before as JsonObject);
  const value = envelope && after ? { [envelope]: withoutEnvelope(after) } : after;
  const { list } = record;
  const key = list && isJsonObject(row) ? listKeyOf(row, record) : undefined;
  return {
    record: { place: matchKey(record.operation.name, record.place), value },
    row: list && key && { list: matchKey(list.operation.name, list.place), key, value: after },
  };
}
