// Whether a record has been changed since a past write.

import { isJsonObject } from '@bx/contract';
import type { RecordPrint } from '@bx/journal';
import type { Call } from '../call.js';
import { BOOKKEEPING, changedFields } from '../writes/current/baseline.js';
import { findOutsideEdit } from '../writes/current/outside-edits.js';
import { fieldsOf, isSameValue, printOf, withoutEnvelope } from '../writes/current/record-print.js';
import type { Reading } from '../writes/current/record-reads.js';
import type { Write } from '../writes/write.js';
import { differences } from './inverse.js';
import type { PastWrite } from './past-writes.js';

/** `reader` is a write through which the record can be read again. */
export async function isAsLeft(reader: Write, past: PastWrite, now: Reading): Promise<boolean> {
  const call = keyedAs(past, reader.call);
  // The undo of a later write moves a version number too, which is nobody's edit.
  const own = fieldsChangedBy(past);
  const kept = [...fieldsOf(now.real).keys()].filter(
    (field) => BOOKKEEPING.test(field) && !own.includes(field),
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
  const found = withoutEnvelope(next.before ?? null);
  // In a batch, what the next write found is itself what this one was expected to leave.
  if (isSameValue(found, past.facts.applyTo(withoutEnvelope(past.before ?? null)))) return true;
  const call = keyedAs(past, head);
  const baseline = { print: { ...leftBy(call, past), isPredicted: true } };
  return changedFields(call, baseline, { real: found, comparable: found }).length === 0;
}

function fieldsChangedBy({ facts, before }: PastWrite): string[] {
  const found = withoutEnvelope(before ?? null);
  const left = facts.applyTo(found);
  return isJsonObject(found) && isJsonObject(left) ? differences(found, left) : [];
}

function leftBy(call: Call, { left, facts, before = null }: PastWrite): RecordPrint {
  return left ?? { ...printOf(call, facts.applyTo(withoutEnvelope(before))), isPredicted: true };
}

/** A print can only be compared with one that was made under the same key. */
function keyedAs({ keyringId }: PastWrite, call: Call): Call {
  return { ...call, identity: { ...call.identity, keyringId } };
}
