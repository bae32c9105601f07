import { isJsonObject, type Json, type JsonObject, scalarText, stringify } from '@bx/contract';
import type { BusinessIds } from './business-ids.js';

export const INDEXED_KINDS = [
  ...['call', 'call.intent', 'call.chunk'],
  ...['approval.requested', 'approval.decided'],
];

export interface IndexedRecord {
  kind: string;
  cellId: string | null;
  callId: string | null;
  operation: string | null;
  /** Its call is a write that was sent. */
  wasSent: boolean;
  detail: JsonObject;
  payload: JsonObject;
}

/**
 * A search for an id finds the records that have it among their `terms`, then those that have one
 * of their `leads`, and so on. That takes it from a create's reply to the request and its decisions.
 */
export interface Mention {
  terms: string[];
  leads: string[];
}

interface Write {
  operation: Json;
  args: Json;
}

export function termOfId(id: string): string {
  return `id ${id}`;
}

/** For a write of a batch that failed. Only the batch's record, with its own operation, may hold it. */
export function termOfListedWrite(operation: Json, id: string): string {
  return `listed ${stringify([operation, id])}`;
}

export function mentionOf(record: IndexedRecord, ids: BusinessIds): Mention {
  const { kind, detail } = record;
  if (kind === 'approval.decided') return { terms: [link('approval', detail.id)], leads: [] };
  return kind === 'approval.requested' ? ofRequest(record, ids) : ofCall(record, ids);
}

function ofCall(record: IndexedRecord, ids: BusinessIds): Mention {
  const { kind, cellId, callId, wasSent, detail, payload } = record;
  const operation = record.operation ?? scalarText(detail.operation ?? '');
  const args = payload.arguments ?? null;
  const own = { operation, args };
  const named = writesIn(own).flatMap((write) => {
    const found = ids.inArguments(write.args);
    const listed = write !== own && payload.error ? found : [];
    return [...found.map(termOfId), ...listed.map((id) => termOfListedWrite(write.operation, id))];
  });
  const returned = ids.inResult(payload.result ?? payload.rows ?? null, operation);
  const terms = [...named, ...returned.map(termOfId)];

  if (kind !== 'call.intent') return { terms, leads: wasSent ? [link('call', callId)] : [] };
  // An intent from an earlier release does not name its request, which then knows it by its content.
  const request = detail.askedWith
    ? link('rounds', detail.askedWith)
    : link('write', [cellId, operation, args]);
  return { terms: [...terms, link('call', callId)], leads: [link('call', callId), request] };
}

/** A request names one call, and may list more writes, which are calls of their own once sent. */
function ofRequest({ cellId, callId, detail, payload }: IndexedRecord, ids: BusinessIds): Mention {
  const own = { operation: detail.operation ?? null, args: payload.arguments ?? null };
  const writes = payload.writes ? listedIn(payload) : writesIn(own);
  const listed = writes.filter((write) => write !== own);
  const leads = [link('approval', detail.id)];
  // A further round asks about the same writes, though it may not list them.
  if (detail.kind === 'write') leads.push(link('rounds', callId));
  const terms = [
    ...writes.flatMap(({ args }) => ids.inArguments(args)).map(termOfId),
    ...listed.map(({ operation, args }) => link('write', [cellId, operation, args])),
  ];
  return { terms: [...terms, ...leads, link('call', callId)], leads };
}

/** The writes of a change set or a `.map`, or else the one write itself. */
function writesIn(write: Write): Write[] {
  const isBatch = write.operation === 'changes' || write.operation === 'map';
  return isBatch && isJsonObject(write.args) ? listedIn(write.args) : [write];
}

function listedIn({ writes }: JsonObject): Write[] {
  return (Array.isArray(writes) ? writes : [])
    .filter(isJsonObject)
    .flatMap(({ operation = null, arguments: args = null }) => writesIn({ operation, args }));
}

function link(kind: 'approval' | 'rounds' | 'call' | 'write', to: Json | undefined): string {
  return `${kind} ${stringify(to ?? null)}`;
}
