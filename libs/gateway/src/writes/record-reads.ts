import { createHmac, randomUUID } from 'node:crypto';
import { type RelatedCall, UpstreamError } from '@bx/connectors';
import { matchKey, type WriteRequest } from '@bx/journal';
import type { Json } from '@bx/json';
import { assertOwnFailure, type Call, maskerFor, recordFor } from '../call.js';
import { failureOf } from '../failure.js';
import type { PermittedCall } from '../permitted-call.js';

interface Reading {
  /** Unmasked, so it stays in the proxy. */
  real: Json;
  /** Masked; absent if the caller may not use this read. */
  shown?: Json;
  etag?: string;
}

/** A write as its approver will see it, with the record before and after. */
export async function previewOf(
  call: Call,
  { connector, operation, args }: PermittedCall,
): Promise<WriteRequest> {
  const { record, applyTo } = connector.inspectWrite(operation, args);
  const masker = maskerFor(call);
  if (!record) return { arguments: args, after: masker.mask(applyTo(null)) };

  const { real, shown, etag } = await read(call, connector, record);
  const views = shown === undefined ? {} : { before: shown, after: masker.mask(applyTo(real)) };
  return { arguments: args, ...views, etag, version: versionOf(call, real) };
}

/** Judged on the unmasked record, so that a change to a masked field counts too. */
export async function hasChanged(
  call: Call,
  { connector, operation, args }: PermittedCall,
  { version }: WriteRequest,
): Promise<boolean> {
  const { record } = connector.inspectWrite(operation, args);
  if (!record || !version) return false;
  return versionOf(call, (await read(call, connector, record)).real) !== version;
}

/** The record that proves that a write happened, if the connector says how to find one. */
export async function lookUpWrite(
  call: Call,
  { connector, operation, args }: PermittedCall,
  callId: string,
): Promise<{ result: Json } | undefined> {
  const lookup = connector.lookupFor(operation, args, callId);
  if (!lookup) return undefined;
  try {
    const { real, shown } = await read(call, connector, lookup);
    const index = [real].flat().findIndex(lookup.matches);
    return index < 0 ? undefined : { result: [shown].flat()[index] ?? null };
  } catch (error) {
    assertOwnFailure(error);
    return undefined;
  }
}

/** A read that the platform makes on a write's behalf. It is audited like any other. */
async function read(
  call: Call,
  connector: PermittedCall['connector'],
  { operation, args }: RelatedCall,
): Promise<Reading> {
  const id = randomUUID();
  const record = recordFor(call, { id, name: operation.name, args });
  const masker = maskerFor(call);
  try {
    const reply = await connector.prepare(operation, args)({ ...call.identity, callId: id });
    const [realRows, maskedRows]: [Json[], Json[]] = [[], []];
    for await (const { rows, path } of reply.kind === 'list' ? reply.pages : []) {
      if (realRows.length > call.limits.maxRows) break;
      for (const row of rows) {
        realRows.push(row);
        maskedRows.push(masker.mask(row, path));
      }
    }
    const masked = reply.kind === 'value' ? masker.mask(reply.value) : maskedRows;
    const shown = reply.kind !== 'text' && call.rights.mayUse(operation) ? masked : undefined;
    await record.succeeded(shown ?? null, masker.maskedFields);
    return reply.kind === 'list'
      ? { real: realRows, shown }
      : { real: reply.value, shown, etag: reply.etag };
  } catch (error) {
    assertOwnFailure(error);
    await record.failed(failureOf(call, error));
    // A record that does not exist yet is a state like any other.
    if (error instanceof UpstreamError && error.facts.status === 404)
      return { real: null, shown: null };
    throw error;
  }
}

function versionOf({ platform, identity }: Call, real: Json): string {
  const key = platform.keyring.derive(identity.tenant, 'record version 1');
  return createHmac('sha256', key).update(matchKey('', real)).digest('hex');
}
