import { type Json, parseJson } from '@bx/contract';
import type { CallOutcome, Journal, WriteRequest } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import { callsOfCell, chunksOfCell, type Source } from './sources.js';

/** One piece of business data that a session held, as its own masks left it. */
export interface Sighting {
  /**
   * `read`: a read's reply. `reply`: a write's reply, or an error's body. `arguments`: a write's.
   * `preview`: a write's record, which bx read and the code was never given.
   */
  kind: 'read' | 'reply' | 'arguments' | 'preview';
  /** Unknown for the rows of a list that has not ended. */
  operation?: string;
  value: Json;
  /** Where a list's rows were in the reply. Null if they are rows and that was not recorded. */
  path?: string[] | null;
  write?: WriteRequest;
}

/** What a cell's journal shows that it saw. Nothing reaches code before it is in the journal. */
export async function* sightingsOf(
  sql: Sql,
  journal: Journal,
  cellId: string,
): AsyncGenerator<Sighting> {
  const lists = new Map<string, Pick<Sighting, 'operation' | 'path'>>();

  for (const call of await callsOfCell(sql, cellId)) {
    const { operation } = call;
    const isBatch = call.kind === 'changes';
    const isWrite = !isBatch && call.sealedRequest !== null;
    const write = isWrite ? journal.requestOf(sql.tenant, call) : undefined;
    if (write) {
      yield { kind: 'arguments', operation, write, value: write.arguments ?? null };
      for (const value of [write.before, write.after]) {
        if (value !== undefined) yield { kind: 'preview', operation, write, value };
      }
    }

    const outcome = await journal.outcomeOf(sql.tenant, call.id);
    lists.set(call.id, { operation, path: (outcome && 'path' in outcome && outcome.path) || null });
    if (!outcome) continue;
    if ('error' in outcome) {
      for (const value of dataIn(outcome.error)) yield { kind: 'reply', operation, write, value };
    } else if (!isWrite && !isBatch) {
      const value = outcome.chunks ? (outcome.result as { rows: Json[] }).rows : outcome.result;
      const path = Array.isArray(value) ? (outcome.path ?? null) : [];
      yield { kind: 'read', operation, value, path };
    } else {
      yield { kind: 'reply', operation, write, value: outcome.result };
    }
  }

  for (const { callId, place } of await chunksOfCell(sql, cellId)) {
    const value = await journal.chunkAt(sql.tenant, callId, place);
    yield { kind: 'read', path: null, ...lists.get(callId), value };
  }
}

export async function* sightingsIn(
  sql: Sql,
  journal: Journal,
  sources: Source[],
): AsyncGenerator<[Sighting, Source]> {
  for (const source of sources) {
    for (const { id } of source.cells) {
      for await (const sighting of sightingsOf(sql, journal, id)) yield [sighting, source];
    }
  }
}

/** A duplicate carries the earlier write's result, and a system's refusal ends with its body. */
export function dataIn({
  code,
  message,
  details,
}: Extract<CallOutcome, { error: unknown }>['error']): Json[] {
  if (details?.result !== undefined) return [details.result as Json];
  const isFromSystem = code === 'upstream_error' || details?.status !== undefined;
  const [, body] = (isFromSystem && /: (.+)/s.exec(message)) || [];
  if (!body) return [];
  try {
    return [parseJson(body)];
  } catch {
    return [body];
  }
}
