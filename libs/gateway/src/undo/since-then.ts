// Whether a record has been changed since a past write.

import { isJsonObject, type Json } from '@bx/contract';
import type { RecordPrint } from '@bx/journal';
import type { Call } from '../call.js';
import { BOOKKEEPING, changedFields } from '../writes/current/baseline.js';
import { changesItself, findOutsideEdit } from '../writes/current/outside-edits.js';
import { fieldsOf, isSameValue, printOf, withoutEnvelope } from '../writes/current/record-print.js';
import type { Reading } from '../writes/current/record-reads.js';
import type { Write } from '../writes/write.js';
import { recordIn, shownAfter } from './envelopes.js';
import { differences } from './fields.js';
import type { PastWrite } from './past-writes.js';

/** `reader` is a write through which the record can be read again. */
export async function isAsLeft(reader: Write, past: PastWrite, now: Reading): Promise<boolean> {
  const call = keyedAs(past, reader.call);
  // The undo of a later write moves a version number too, which is nobody's edit.
  const own = fieldsChangedBy(past);
  const kept = [...fieldsOf(now.real).keys()].filter(
    (field) => BOOKKEEPING.test(field) && !field.split('.').some((name) => own.includes(name)),
  );
  const { record } = reader.facts;
  const facts = {
    ...reader.facts,
    record: record && { ...record, volatile: [...record.volatile, ...kept] },
  };
  const baseline = { print: leftBy(call, past) };
  const { isEdited } = await findOutsideEdit({ ...reader, call, facts }, baseline, [], {
    ...now,
    prints: {},
  });
  return !isEdited;
}

/** Whether the next write found the record as this one had left it. */
export function wasFollowedBy(head: Call, past: PastWrite, next: PastWrite): boolean {
  const found = next.before ?? null;
  // In a batch, what the next write found is itself what this one was expected to leave.
  if (isSameValue(found, shownAfter(past.facts, past.before ?? null))) return true;
  const call = keyedAs(past, head);
  const baseline = { print: { ...leftBy(call, past), isPredicted: true } };
  return changedFields(call, baseline, { real: found, comparable: found }).length === 0;
}

/** The fields in which what a write left differs from what it was expected to. */
export function sideEffectsOf(reader: Write, past: PastWrite): string[] {
  if (!past.left || past.left.isPredicted) return [];
  const real = expectedOf(past);
  // A field's name comes second in a path that starts with an envelope.
  const depth = recordIn(real) === withoutEnvelope(real) ? 0 : 1;
  return changedFields(keyedAs(past, reader.call), { print: past.left }, { real, comparable: real })
    .filter((path) => !BOOKKEEPING.test(path) && !changesItself(reader, path))
    .flatMap((path) => path.replaceAll('[]', '').split('.')[depth] ?? []);
}

export function changedNothing(past: PastWrite): boolean {
  const { facts, before } = past;
  if (!facts.setsState || before === undefined) return false;
  const left = shownAfter(facts, before);
  if (!isJsonObject(before) || !isJsonObject(left)) return before === left;
  return fieldsChangedBy(past).length === 0;
}

function fieldsChangedBy({ facts, before = null }: PastWrite): string[] {
  const [found, left] = [recordIn(before), recordIn(shownAfter(facts, before))];
  return isJsonObject(found) && isJsonObject(left) ? differences(found, left) : [];
}

function leftBy(call: Call, past: PastWrite): RecordPrint {
  return past.left ?? { ...printOf(call, expectedOf(past)), isPredicted: true };
}

/** Of a new record, the reply may say more than the request did. */
function expectedOf({ facts, before, result }: PastWrite): Json {
  const given = shownAfter(facts, before ?? null);
  const made = facts.record ? null : withoutEnvelope(result);
  return isJsonObject(made) ? { ...(isJsonObject(given) && given), ...made } : given;
}

/** A print can only be compared with one that was made under the same key. */
function keyedAs({ keyringId }: PastWrite, call: Call): Call {
  return { ...call, identity: { ...call.identity, keyringId } };
}
