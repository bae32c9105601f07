import type { CallOutcome } from '@bx/journal';
import { type Call, recordFor, saveTokens } from '../call.js';
import type { PermittedCall } from '../permitted-call.js';
import { refreshed } from '../standing.js';
import { enterTogether } from './gathering.js';
import {
  checkRowScope,
  isUnderRowRules,
  type PlannedWrite,
  previewOf,
  requestOf,
} from './plan-write.js';
import { readRecord } from './record-reads.js';
import { sendOnce } from './send-once.js';
import { awaitApproval } from './waiting.js';
import { concludeWrite } from './write-outcome.js';

/** Journal it, wait for any approval, send it once. An earlier attempt may have done any of this. */
export async function performWrite(call: Call, permitted: PermittedCall): Promise<CallOutcome> {
  const isResumed = !!call.unfinished;
  const row = (call.unfinished ??= await enterTogether(await plan(call, permitted)));

  const refusal = await awaitApproval(call, row);
  if (refusal) {
    await recordFor(call, call).failed(refusal);
    return concludeWrite(call, row, 'not_sent', { error: refusal });
  }
  // The record may have left the caller's rows while the write waited.
  const hasWaited = isResumed || !!row.askedWith;
  if (hasWaited && row.state === 'pending' && isUnderRowRules(call, permitted)) {
    checkRowScope(await refreshed(call), permitted, (await readRecord(call, permitted))?.real);
  }
  return sendOnce(call, permitted, row.id);
}

async function plan(call: Call, permitted: PermittedCall): Promise<PlannedWrite> {
  const isPreviewed = call.identity.dryRun || isUnderRowRules(call, permitted);
  const reading = isPreviewed ? await readRecord(call, permitted) : undefined;
  const isUnattended = checkRowScope(call, permitted, reading?.real);
  const request = isPreviewed ? previewOf(call, permitted, reading) : requestOf(call, permitted);
  // Only a change set promises that its records are as they were read.
  delete request.etag;
  await saveTokens(call);
  return { call, permitted, request, isUnattended };
}
