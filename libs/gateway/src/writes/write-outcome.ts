import { askIfItHappened } from '@bx/approvals';
import type { CallOutcome } from '@bx/journal';
import { calls } from '@bx/store';
import { type Call, saveTokens } from '../call.js';
import type { CallFailure } from '../failure.js';

/** Journals a write's outcome, and returns the one that stands: another attempt may have been first. */
export async function concludeWrite(
  call: Call,
  row: calls.CallRow,
  state: calls.CallState,
  outcome: CallOutcome,
): Promise<CallOutcome> {
  const { cell, journal, identity, platform } = call;
  await saveTokens(call);
  const isFirst = await calls.finish(
    cell.sql,
    row,
    state,
    journal.sealOutcome(identity.tenant, row.id, outcome),
  );
  if (row.sends > 0) platform.wakeups.wake(row.id);
  return (!isFirst && (await journal.outcomeOf(identity.tenant, row.id))) || outcome;
}

/** Ends a journalled call that may no longer go on. What it had already sent is left to a person. */
export async function abandonWrite(
  call: Call,
  { id }: calls.CallRow,
  failure: CallFailure,
): Promise<CallOutcome> {
  const rows = await calls.listWithParts(call.cell.sql, id);
  const inDoubt = rows.filter(({ state }) => state === 'sending');
  for (const row of inDoubt) await askIfItHappened(call.platform, call.identity, row);

  const message = `${failure.message} A write had already been sent, and may have happened.`;
  const applied = rows
    .slice(1)
    .flatMap(({ state }, index) => (state === 'applied' || state === 'repeated' ? index : []));
  const error = inDoubt.length > 0 ? { code: 'in_doubt', message } : failure;
  const outcome = { error: { ...error, details: { ...failure.details, applied } } };
  for (const row of rows.filter(({ state }) => state === 'pending').toReversed()) {
    await concludeWrite(call, row, 'not_sent', outcome);
  }
  return outcome;
}
