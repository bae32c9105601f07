import { randomUUID } from 'node:crypto';
import type { Json } from '@bx/contract';
import type { RecordPrint } from '@bx/journal';
import { type RelatedCall, UpstreamError } from '@bx/plugin';
import { Masker } from '@bx/policy';
import { CallRecord } from '../../call-record.js';
import { maskerFor, tokensFor, senderOf } from '../../call.js';
import { assertOwnFailure, failureOf } from '../../failure.js';
import { readParentsFor } from '../../parent-reads.js';
import type { Write } from '../write.js';

/** A record that does not exist is a state like any other. */
export const NO_SUCH_RECORD = [404, 410];

export interface Reading {
  /** Unmasked, so it stays in the proxy. Null if there is no such record. */
  real: Json;
  /** Scoped, but not yet masked; absent if the caller may not read it. */
  readable?: Json;
  /** Scoped and masked. */
  shown?: Json;
  /** As a read of the session's own would show it, to be compared with one. It is never released. */
  comparable: Json;
  etag?: string;
  /** Kept once they are made, since a reading is compared with several baselines. */
  prints?: Partial<Record<'real' | 'comparable', RecordPrint>>;
}

/** The record that a write changes, if the connector knows how to read it. */
export async function readRecord(write: Write): Promise<Reading | undefined> {
  const { record } = write.facts;
  return record && read(write, record, write.shownFacts.record?.args);
}

/** The record that proves that a write happened, if the connector says how to find one. */
export async function lookUpWrite(write: Write): Promise<{ result: Json } | undefined> {
  const { connector, operation, args, clearArgs } = write.permitted;
  const lookup = connector.lookupFor(operation, clearArgs, write.call.id);
  if (!lookup) return undefined;
  try {
    const recorded = connector.lookupFor(operation, args, write.call.id);
    const { real, readable, shown } = await read(write, lookup, recorded?.args);
    if (![real].flat().some(lookup.matches)) return undefined;
    const index = [readable ?? null].flat().findIndex(lookup.matches);
    return { result: [shown].flat()[index] ?? null };
  } catch (error) {
    assertOwnFailure(error);
    return undefined;
  }
}

/** A read that the platform makes on a write's behalf. It is audited, with tokens unrestored. */
async function read(
  { call, permitted: { connector } }: Write,
  { operation, args }: RelatedCall,
  recordedArgs: Json = {},
): Promise<Reading> {
  const { rights, limits, cell } = call;
  const id = randomUUID();
  const record = new CallRecord(call, { id, name: operation.name, args: recordedArgs });
  const masker = maskerFor(call);
  try {
    const invocation = { ...senderOf(call), callId: id, stopWaiting: cell.finished };
    const reply = await connector.prepare(operation, args)(invocation);
    let rows: Json[] = [];
    let within: string[] = [];
    for await (const page of reply.kind === 'list' ? reply.pages : []) {
      if (rows.length > limits.maxRows) break;
      [rows, within] = [rows.concat(page.rows), page.path];
    }
    const { value: real, etag } = reply.kind === 'list' ? { value: rows, etag: undefined } : reply;
    const isReadable = ['value', 'list'].includes(reply.kind) && rights.mayUse(operation);
    if (isReadable) await readParentsFor(call, operation, args, (scope) => scope.reveal(real));
    const readable = isReadable ? rights.rowScope(operation, args).reveal(real) : undefined;
    const shown = readable === undefined ? undefined : masker.mask(readable, within);
    await record.succeeded(shown ?? null, masker.maskedFields);

    // The write's own tokens would also replace their values wherever the record repeats them.
    const plain = new Masker(rights.masks, tokensFor(call));
    return { real, readable, shown, comparable: plain.mask(readable ?? real, within), etag };
  } catch (error) {
    assertOwnFailure(error);
    await record.failed(failureOf(call, error));
    if (error instanceof UpstreamError && NO_SUCH_RECORD.includes(error.facts.status ?? 0)) {
      return { real: null, readable: null, shown: null, comparable: null };
    }
    throw error;
  }
}
