import { BxError, type RecordedDecision } from '@bx/contract';
import { calls } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import type * as approvals from '../tables/approvals.js';
import { callsOf } from './review.js';

/**
 * Takes writes out of a request for good, and returns their ids. The request still needs everyone
 * that it needed whole, and nobody can put back what another signer has taken out.
 */
export async function strikeOut(
  sql: Sql,
  request: approvals.ApprovalRow,
  verdict: RecordedDecision['verdict'],
  wanted: string[] = [],
): Promise<string[] | undefined> {
  if (wanted.length === 0) return undefined;
  if (verdict !== 'approved') {
    const message = 'A rejection refuses every write. To strike out only some, approve the rest.';
    throw new BxError('invalid_request', message);
  }
  const writes = new Map((await callsOf(sql, request)).writes.map((write) => [write.id, write]));
  const ids = [...new Set(wanted.map((id) => id.toLowerCase()))];
  for (const id of ids) {
    const state = writes.get(id)?.state;
    if (!state) {
      const message = `strike: ${id} is not a write of this request. Use the callId of one of its changes.`;
      throw new BxError('invalid_request', message);
    }
    if (state !== 'pending' && state !== 'not_sent') {
      const message = `strike: it is too late for ${id}, whose status is ${state}. Leave it out.`;
      throw new BxError('invalid_request', message);
    }
  }
  await calls.strike(sql, ids);
  return ids;
}
