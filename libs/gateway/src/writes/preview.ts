import { BxError, isJsonObject, type Json } from '@bx/contract';
import type { WriteRequest } from '@bx/journal';
import type { Parent } from '@bx/policy';
import { saveTokens } from '../call-record.js';
import { maskerFor } from '../call.js';
import { judgeWrites } from '../flows/destinations.js';
import { canBeUndone } from '../undo/can-be-undone.js';
import type { Batch } from './batch.js';
import { fieldsSetBy, lastSeen } from './current/baseline.js';
import { type Checked, checkRecords } from './current/check-records.js';
import { changesItself } from './current/outside-edits.js';
import { showsWrite } from './current/own-changes.js';
import { printOf, withoutEnvelope } from './current/record-print.js';
import type { Reading } from './current/record-reads.js';
import { parentsForReview } from './write-parents.js';
import type { Write } from './write.js';

/** No field has this name, so such a token is never restored into an argument. */
export const REVIEW_FAMILY = '#review';

export interface PreviewedWrite extends Write {
  request: WriteRequest;
  isUnattended: boolean;
  /** These two stop a write that is to be sent, but not one that an earlier write answers. */
  isStale: boolean;
  objection?: BxError;
  reading?: Reading;
  /** The unmasked record, as the batch's earlier writes will leave it. */
  before: Json | undefined;
  /** The write of an earlier request that this one makes. */
  planned?: { id: string; askedWith: string };
}

export type Previewed = Batch<PreviewedWrite>;

/** Shows each write with its record before and after, and notes the record's state for the send. */
export async function preview(batch: Batch, seen = lastSeen): Promise<Previewed> {
  const flows = await judgeWrites(batch.call, batch.writes);
  const checks = await checkRecords(batch.writes, { seen });
  const parents = await parentsForReview(checks);
  /** Each record as the batch's writes so far leave it, within the caller's rows. */
  const readable = new Map<string | undefined, Json | undefined>();

  const writes = checks.map((checked): PreviewedWrite => {
    const { write, reading, isUnattended, isStale } = checked;
    const isLater = !!reading && readable.has(write.recordKey);
    const before = isLater ? readable.get(write.recordKey) : reading?.readable;
    const after =
      reading && before === undefined ? undefined : write.shownFacts.applyTo(before ?? null);
    if (reading) readable.set(write.recordKey, after);

    const masker = maskerFor(write.call);
    const shown = {
      arguments: write.permitted.args,
      before: isLater && before !== undefined ? masker.mask(before) : reading?.shown,
      after: after === undefined ? undefined : masker.mask(after),
    };
    const review = reviewOf(checked, shown, parents.get(write));
    const irreversible = !canBeUndone(write, checked.before) || undefined;
    const request = {
      ...shown,
      ...stateOf(checked),
      ...flows.get(write),
      review,
      irreversible,
      undoes: write.call.undoes,
    };
    const wasRead = !!checked.baseline?.isAsShown && !isStale && !isLater;
    const isSeenUndone =
      wasRead && write.facts.setsState && !showsWrite(write, checked.before ?? null);
    const objection = write.call.undoes ? undefined : changeToReadOnly(checked);
    const state = { reading, before: checked.before, isStale, isSeenUndone };
    return { ...write, ...state, request, isUnattended, objection };
  });
  await saveTokens(batch.call, ...writes.map(({ call }) => call));
  return { ...batch, writes };
}

function stateOf({ write, reading, baseline, follows }: Checked<Write>): WriteRequest {
  if (!reading) return {};
  const print = printOf(write.call, reading.real);
  const sets = fieldsSetBy(write, baseline ?? { print });
  return { record: write.facts.record?.operation.name, print, follows, sets };
}

/** An approver's masks are their own, so whatever the caller's hide is kept, in the vault. */
function reviewOf(
  { write, before }: Checked<Write>,
  shown: WriteRequest,
  parents: Parent[] = [],
): string | undefined {
  const { call, permitted, facts } = write;
  const real = {
    arguments: permitted.clearArgs,
    before,
    after: facts.applyTo(before ?? null),
    ...(parents.length > 0 && { parents }),
  };
  if (call.identity.dryRun || JSON.stringify(real) === JSON.stringify(shown)) return undefined;
  return call.tokens.issue({ ...real, callId: call.id } as Json, REVIEW_FAMILY);
}

/** They are compared as the caller sees them, or the answer would reveal a masked value. */
function changeToReadOnly({ write, reading }: Checked<Write>): BxError | undefined {
  const record = reading?.shown === undefined ? null : withoutEnvelope(reading.comparable);
  const printed = (value: Json | undefined): string =>
    JSON.stringify(Object.entries(printOf(write.call, { value: [value ?? null] }).fields).sort());
  const [field] =
    Object.entries(write.shownFacts.readOnly).find(
      ([name, value]) =>
        !changesItself(write, name) &&
        printed(value) !== printed(isJsonObject(record) ? record[name] : null),
    ) ?? [];
  if (field === undefined) return undefined;
  const message = `${write.permitted.operation.name}: ${field} is read-only, and this is not the value that the record has. Leave it out.`;
  return new BxError('invalid_arguments', message, { details: { argument: field } });
}
