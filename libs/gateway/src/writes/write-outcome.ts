import type { Json } from '@bx/contract';
import { type CallOutcome, calls, inputRequests } from '@bx/journal';
import { saveTokens } from '../call-record.js';
import { type Call, maskerFor } from '../call.js';
import type { CallFailure } from '../failure.js';

/** Journals a write's outcome, and returns the one that stands: another attempt may have been first. */
export async function concludeWrite(
  call: Call,
  row: calls.CallRow,
  state: calls.CallState,
  outcome: CallOutcome,
): Promise<CallOutcome> {
  const { cell, journal, identity } = call;
  await saveTokens(call);
  const isFirst = await calls.finish(
    cell.sql,
    row,
    state,
    journal.sealOutcome(identity.tenant, row.id, outcome),
  );
  if (row.sends > 0) cell.wakeups.wake(row.id);
  return (!isFirst && (await journal.outcomeOf(identity.tenant, row.id))) || outcome;
}

/** An earlier write's result, under the masks that this caller has now. Nothing unless it was applied. */
export async function recordedResult(call: Call, id: string): Promise<Json | undefined> {
  const outcome = await call.journal.outcomeOf(call.identity.tenant, id);
  return outcome && 'result' in outcome ? maskerFor(call).mask(outcome.result) : undefined;
}

/** Ends a journalled call that may no longer go on. What it had already sent is left to a person. */
export async function abandonWrite(
  call: Call,
  { id }: calls.CallRow,
  failure: CallFailure,
): Promise<CallOutcome> {
  const { approvers, journal, identity, cell } = call;
  const rows = await calls.listWithParts(cell.sql, id);
  await inputRequests.withdraw(
    cell.sql,
    identity.cellId,
    rows.map((row) => row.id),
  );
  for (const row of rows) {
    if (row.state === 'sending') await approvers.leaveToPeople(identity, row);
  }

  const [head, ...parts] = await calls.listWithParts(cell.sql, id);
  const isInDoubt = [head, ...parts].some((row) => row?.state === 'sending');
  const message = `${failure.message} A write had already been sent, and may have happened.`;
  const applied = parts.flatMap(({ state, repeatsId }, place) =>
    state === 'applied' || repeatsId ? place : [],
  );
  const error = isInDoubt ? { code: 'in_doubt', message } : failure;
  const outcome = { error: { ...error, details: { ...failure.details, applied } } };
  if (head?.state !== 'pending') return (await journal.outcomeOf(identity.tenant, id)) ?? outcome;
  return concludeWrite(call, head, head.kind === 'changes' ? 'done' : 'not_sent', outcome);
}
