import type { Page } from '@bx/connectors';
import { BxError } from '@bx/errors';
import type { CallOutcome } from '@bx/journal';
import type { Json } from '@bx/json';
import type { Masker } from '@bx/policy';
import type { CallRecord } from './call-record.js';
import { type Call, journalFinished } from './call.js';
import { markDecimals } from './decimals.js';
import type { PermittedCall } from './permitted-call.js';

const CHUNK_ROWS = 1000;

/**
 * Sends a list in chunks, each audited before it leaves. The last rows are the call's result, and
 * are held until the list is known to be whole. After chunks the result is `{ streamed, rows }`,
 * so that a client which ignores them cannot mistake it for the list.
 */
export async function releaseList(
  call: Call,
  { operation, first = Infinity }: PermittedCall,
  pages: AsyncIterable<Page>,
  masker: Masker,
  record: CallRecord,
): Promise<CallOutcome> {
  const { peer, journal, identity, limits } = call;
  let held: Json[] = [];
  let chunks = 0;

  for await (const page of pages) {
    const before = chunks * CHUNK_ROWS + held.length;
    const wanted = page.rows.slice(0, first - before);
    if (before + wanted.length > limits.maxRows) {
      throw new BxError(
        'too_large',
        `The list has over ${limits.maxRows} rows. Narrow it with filters.`,
      );
    }
    held = held.concat(wanted.map((row) => markDecimals(masker.mask(row, page.path), operation)));
    while (held.length > CHUNK_ROWS) {
      if (peer.signal.aborted) throw new BxError('cancelled', 'The cell ended during the call.');
      const rows = held.splice(0, CHUNK_ROWS);
      const chunk = { cellId: identity.cellId, callId: call.id, place: chunks++ };
      await Promise.all([record.chunk(rows), journal.appendChunk(identity.tenant, chunk, rows)]);
      await peer.notify('rows', { rows });
    }
    if (before + wanted.length >= first) break;
  }
  await record.succeeded(held, masker.maskedFields);
  const result = chunks > 0 ? { streamed: chunks * CHUNK_ROWS, rows: held } : held;
  return journalFinished(call, { result, chunks });
}
