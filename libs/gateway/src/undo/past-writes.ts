// Journalled writes with their real values, which never leave the proxy.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { calls, RecordPrint, WriteRequest } from '@bx/journal';
import { holdsStars, mapLeaves, tokensIn } from '@bx/policy';
import type { undoable } from '@bx/sessions';
import type { Call } from '../call.js';
import { inLanes } from '../writes/turns.js';
import type { Made } from './made.js';

const LOOKUPS_AT_ONCE = 8;

export interface PastWrite extends Made {
  id: string;
  /** What it left of its record. */
  left?: RecordPrint;
  keyringId: string | null;
}

/** Each write's arguments and record as they were before any mask. Empty for one that was erased. */
export async function realRequestsOf(
  { journal, identity: { tenant } }: Call,
  rows: Pick<calls.CallRow, 'id' | 'sealedRequest'>[],
): Promise<WriteRequest[]> {
  const requests = rows.map((row) => journal.requestOf(tenant, row));
  const reviews = await journal.vault.find(
    tenant,
    requests.flatMap(({ review }) => review ?? []),
  );
  const reals = new Map(reviews.map(({ token, value }) => [token, value as WriteRequest]));
  return requests.map((request) => (request.review ? (reals.get(request.review) ?? {}) : request));
}

/** Leaves out those whose values were erased, or whose operation no longer takes them. */
export async function recall(head: Call, rows: undoable.Row[]): Promise<PastWrite[]> {
  const { journal, directory, identity, keyring, rights } = head;
  const requests = await realRequestsOf(head, rows);
  const writes = await inLanes([...rows.entries()], LOOKUPS_AT_ONCE, async ([place, row]) => {
    const { id, sealedPrint, keyringId } = row;
    const { arguments: args, before } = requests[place] ?? {};
    if (!args || directory.effectOf(identity.tenant, row.operation) !== 'write') return [];
    const { operation, connector } = directory.find(identity.tenant, row.operation, rights);
    const facts = connector.inspectWrite(operation, args);
    // A print that was made under a retired key matches nothing.
    const isUsable = sealedPrint && (!keyringId || keyring.pinnedTo(keyringId).id === keyringId);
    const left = isUsable ? journal.openPrint(identity.tenant, id, sealedPrint) : undefined;
    const result = await realResultOf(head, id);
    return { id, operation, args, connector, facts, before, result, left, keyringId };
  });
  return writes.flat();
}

/** Only the masked result is kept. Tokens are put back, and whatever else was masked is left out. */
async function realResultOf({ journal, identity: { tenant } }: Call, id: string): Promise<Json> {
  const outcome = await journal.outcomeOf(tenant, id);
  const shown = outcome && 'result' in outcome ? outcome.result : null;
  const entries = await journal.vault.find(tenant, tokensIn(shown));
  const values = new Map<Json, Json>(entries.map(({ token, value }) => [token, value]));
  return withoutMasked(mapLeaves(shown, (leaf) => values.get(leaf) ?? leaf)) ?? null;
}

function withoutMasked(value: Json): Json | undefined {
  if (typeof value === 'string') {
    return holdsStars(value) || tokensIn(value).length > 0 ? undefined : value;
  }
  if (Array.isArray(value)) {
    return value.every((item) => isWhole(item)) ? value : undefined;
  }
  if (!isJsonObject(value)) return value;
  const kept = Object.entries(value).map(([name, item]) => [name, withoutMasked(item)] as const);
  return Object.fromEntries(kept.filter(([, item]) => item !== undefined)) as JsonObject;
}

function isWhole(value: Json): boolean {
  return JSON.stringify(withoutMasked(value)) === JSON.stringify(value);
}
