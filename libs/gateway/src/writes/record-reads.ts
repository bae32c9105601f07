import { createHmac, randomUUID } from 'node:crypto';
import { type RelatedCall, UpstreamError } from '@bx/connectors';
import { matchKey } from '@bx/journal';
import type { Json } from '@bx/json';
import { assertOwnFailure, type Call, maskerFor, recordFor } from '../call.js';
import { failureOf } from '../failure.js';
import type { PermittedCall } from '../permitted-call.js';

export interface Reading {
  /** Unmasked, so it stays in the proxy. Null if there is no such record. */
  real: Json;
  /** Scoped, but not yet masked; absent if the caller may not read it. */
  readable?: Json;
  /** Scoped and masked. */
  shown?: Json;
  etag?: string;
}

/** The record that a write changes, if the connector knows how to read it. */
export async function readRecord(
  call: Call,
  { connector, operation, args, clearArgs }: PermittedCall,
): Promise<Reading | undefined> {
  const { record } = connector.inspectWrite(operation, clearArgs);
  const recorded = connector.inspectWrite(operation, args).record;
  return record && read(call, connector, record, recorded?.args);
}

/** The record that proves that a write happened, if the connector says how to find one. */
export async function lookUpWrite(
  call: Call,
  { connector, operation, args, clearArgs }: PermittedCall,
  callId: string,
): Promise<{ result: Json } | undefined> {
  const lookup = connector.lookupFor(operation, clearArgs, callId);
  if (!lookup) return undefined;
  try {
    const recorded = connector.lookupFor(operation, args, callId);
    const { real, readable, shown } = await read(call, connector, lookup, recorded?.args);
    if (![real].flat().some(lookup.matches)) return undefined;
    const index = [readable ?? null].flat().findIndex(lookup.matches);
    return { result: [shown].flat()[index] ?? null };
  } catch (error) {
    assertOwnFailure(error);
    return undefined;
  }
}

/** Of the unmasked record, so that a change to a masked field counts too. */
export function versionOf({ platform, identity }: Call, real: Json): string {
  const key = platform.keyring
    .pinnedTo(identity.keyringId)
    .derive(identity.tenant, 'record version 1');
  return createHmac('sha256', key).update(matchKey('', real)).digest('hex');
}

/** A read that the platform makes on a write's behalf. It is audited, with tokens unrestored. */
async function read(
  call: Call,
  connector: PermittedCall['connector'],
  { operation, args }: RelatedCall,
  recordedArgs: Json = {},
): Promise<Reading> {
  const id = randomUUID();
  const record = recordFor(call, { id, name: operation.name, args: recordedArgs });
  const masker = maskerFor(call);
  try {
    const reply = await connector.prepare(operation, args)({ ...call.identity, callId: id });
    let rows: Json[] = [];
    let within: string[] = [];
    for await (const page of reply.kind === 'list' ? reply.pages : []) {
      if (rows.length > call.limits.maxRows) break;
      [rows, within] = [rows.concat(page.rows), page.path];
    }
    const { value: real, etag } = reply.kind === 'list' ? { value: rows, etag: undefined } : reply;
    const isReadable = ['value', 'list'].includes(reply.kind) && call.rights.mayUse(operation);
    const readable = isReadable ? call.rights.rowScope(operation).reveal(real) : undefined;
    const shown = readable === undefined ? undefined : masker.mask(readable, within);
    await record.succeeded(shown ?? null, masker.maskedFields);
    return { real, readable, shown, etag };
  } catch (error) {
    assertOwnFailure(error);
    await record.failed(failureOf(call, error));
    // A record that does not exist yet is a state like any other.
    if (error instanceof UpstreamError && error.facts.status === 404) {
      return { real: null, readable: null, shown: null };
    }
    throw error;
  }
}
