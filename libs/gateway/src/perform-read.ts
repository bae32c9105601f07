import { BxError, type CellFact, type Json } from '@bx/contract';
import type { CallOutcome } from '@bx/journal';
import type { Operation, Page } from '@bx/plugin';
import { hiddenBeneath } from '@bx/policy';
import type { CallRecord } from './call-record.js';
import { type Call, senderOf } from './call.js';
import { ChunkStream } from './chunk-stream.js';
import { type Chunk, CHUNK_ROWS, chunkOf } from './chunk.js';
import { Disclosure } from './disclosure.js';
import { SAMPLE_ROWS, studyReply } from './facts/study-reply.js';
import { assertOwnFailure } from './failure.js';
import { awaitGrants } from './grants/await-grants.js';
import type { PermittedCall } from './permitted-call.js';
import { watchStanding } from './standing.js';
import { mixedKey, placeKey } from './writes/write.js';

interface Read {
  call: Call;
  operation: Operation;
  record: CallRecord;
  disclosure: Disclosure;
  assertStillAllowed: ReturnType<typeof watchStanding>;
}

/** Send, scope, mask, audit, journal, and only then release. */
export async function performRead(
  call: Call,
  permitted: PermittedCall,
  record: CallRecord,
): Promise<CallOutcome> {
  const { operation, connector, args } = permitted;
  await awaitGrants(call, [operation]);
  const place = connector.placeOf(operation, args);
  call.recordKey = permitted.reach?.isMixed
    ? mixedKey(call, operation)
    : place && placeKey(call, { operation, place });
  const disclosure = new Disclosure(call, permitted);
  const read = { call, operation, record, disclosure, assertStillAllowed: watchStanding(call) };
  try {
    return await fetchAndRelease(read, permitted);
  } catch (error) {
    assertOwnFailure(error);
    // The grant ended during the read, which may have sent rows. The next attempt asks for a new one.
    if (error.code === 'grant_required' && !call.cell.rehearsal) throw call.cell.interrupt('retry');
    // An error too can tell of a record, and no commit checks the rights before it is released.
    if (!call.peer.signal.aborted) await read.assertStillAllowed(true);
    throw error;
  }
}

async function fetchAndRelease(read: Read, permitted: PermittedCall): Promise<CallOutcome> {
  const { first, send } = permitted;
  const { call, operation, record, disclosure } = read;
  await disclosure.checkParents();
  const reply = await send({
    ...senderOf(call),
    callId: call.id,
    signal: call.peer.signal,
    // Few of a page's rows may be in scope, so small pages would only mean more of them.
    first: disclosure.scope.isChecked ? undefined : first,
    needs: operation.entity && call.rights.rows.needs,
  }).finally(() => notePredictions(call, permitted));
  if (reply.kind === 'list') return releaseList(read, reply.pages, first);

  const result = await disclosure.ofRead(reply, first);
  await read.assertStillAllowed();
  const facts = [...disclosure.withheld, ...(await studyReply(call, operation, result))];
  return record.read({ result, facts }, result, disclosure.maskedFields);
}

/** What only a prediction has shown is no sight of the record, for a later write to be compared with. */
function notePredictions(call: Call, { connector, operation, clearArgs }: PermittedCall): void {
  const { predictions } = call.cell;
  if (!predictions) return;
  if (call.recordKey) predictions.seen.add(call.recordKey);
  const effect = predictions.effectOn(operation, connector.placeOf(operation, clearArgs));
  if (effect === 'record') call.recordKey = undefined;
  call.predictedIds = effect === 'record' ? [] : effect;
}

/**
 * Sends a list in chunks, each audited before it leaves. The last rows are the call's result, and
 * are held until the list is known to be whole. After chunks the result is `{ streamed, rows }`,
 * so that a client which ignores them cannot mistake it for the list.
 */
async function releaseList(
  read: Read,
  pages: AsyncIterable<Page>,
  first = Infinity,
): Promise<CallOutcome> {
  const { call, operation, record, disclosure } = read;
  const { maxRows } = call.limits;
  const sample: Json[] = [];
  let held: Json[] = [];
  let path: string[] = [];
  let columns: string[] | undefined;
  let [fetched, kept, isWhole] = [0, 0, false];

  const stream = new ChunkStream<Chunk>({
    charsOf: ({ sent }) => sent.json.text.length,
    commit: (chunk, place) => record.chunk(chunk, place),
    release: (chunk) => releaseChunk(read, chunk),
  });
  try {
    for await (const page of pages) {
      const rows = await disclosure.rowsOf(page, first - kept);
      if (rows.length > 0) path = page.path;
      columns = page.columns;
      kept += rows.length;
      fetched += page.rows.length;
      isWhole = !!page.provesWhole;
      sample.push(...rows.slice(0, SAMPLE_ROWS - sample.length));
      if ((kept < first ? fetched : kept) > maxRows) {
        throw new BxError(
          'too_large',
          `The list has over ${maxRows} rows. Narrow it with filters.`,
        );
      }
      held = held.concat(rows);
      while (held.length > CHUNK_ROWS) {
        await assertWanted(read, stream.count === 0);
        await stream.add(chunkOf(held.splice(0, CHUNK_ROWS), call.peer));
      }
      if (kept >= first) break;
    }
  } finally {
    await stream.drain();
  }
  disclosure.scope.assertJudged();
  await read.assertStillAllowed();
  const chunks = stream.count;
  const unchunked = kept === 0 && columns ? { $noRows: columns } : held;
  const result = chunks > 0 ? { streamed: chunks * CHUNK_ROWS, rows: held } : unchunked;
  const extent = extentOf(read, kept, kept >= first, isWhole);
  const facts = [...extent, ...disclosure.withheld, ...(await studyReply(call, operation, sample))];
  return record.read({ result, chunks, facts, path }, held, disclosure.maskedFields);
}

/** Nothing is claimed of a list whose system gave no sign of where it ends. */
function extentOf(read: Read, rows: number, wasStopped: boolean, isWhole: boolean): CellFact[] {
  const list = { operation: read.operation.name, calls: 1, rows };
  if (wasStopped) return [{ code: 'list_first', ...list }];
  const { isChecked, hasWithheldRow } = read.disclosure.scope;
  const code = isChecked || hasWithheldRow || isScopedBeneath(read) ? 'list_scoped' : 'list_whole';
  return isWhole ? [{ code, ...list }] : [];
}

function isScopedBeneath({ call: { rights, args }, operation }: Read): boolean {
  return !!operation.offers && hiddenBeneath(rights, operation, JSON.stringify(args)).hasRows;
}

async function assertWanted({ call, assertStillAllowed }: Read, isFirst = false): Promise<void> {
  if (call.peer.signal.aborted) throw new BxError('cancelled', 'The cell ended during the call.');
  await assertStillAllowed(isFirst);
}

/** Rights are checked again, since the chunk may have waited long for those before it. */
async function releaseChunk(read: Read, { sent }: Chunk): Promise<void> {
  await assertWanted(read);
  await read.call.peer.notify(sent.name, { [sent.name]: sent.json });
}
