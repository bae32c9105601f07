import type { Page } from '@bx/connectors';
import { BxError } from '@bx/errors';
import type { Json } from '@bx/json';
import type { Masker } from '@bx/policy';
import type { Peer } from '@bx/rpc';
import type { CallRecord } from './call-record.js';

const CHUNK_ROWS = 1000;

interface Release {
  masker: Masker;
  record: CallRecord;
  peer: Peer;
  maxRows: number;
}

/**
 * Sends a list in chunks, each audited before it leaves. The last rows are the call's result, and
 * are held until the list is known to be whole. After chunks the result is `{ streamed, rows }`,
 * so that a client which ignores them cannot mistake it for the list.
 */
export async function releaseList(
  pages: AsyncIterable<Page>,
  { masker, record, peer, maxRows }: Release,
): Promise<Json> {
  let held: Json[] = [];
  let streamed = 0;

  for await (const page of pages) {
    if (streamed + held.length + page.rows.length > maxRows) {
      throw new BxError('too_large', `The list has over ${maxRows} rows. Narrow it with filters.`);
    }
    held = held.concat(page.rows.map((row) => masker.mask(row, page.path)));
    while (held.length > CHUNK_ROWS) {
      if (peer.signal.aborted) throw new BxError('cancelled', 'The cell ended during the call.');
      const rows = held.splice(0, CHUNK_ROWS);
      await record.chunk(rows);
      await peer.notify('rows', { rows });
      streamed += rows.length;
    }
  }
  await record.succeeded(held, masker.maskedFields);
  return streamed > 0 ? { streamed, rows: held } : held;
}
