import { recordedArguments } from '@bx/audit';
import { isJsonObject, type Json, type JsonObject, jsonOrText, scalarText } from '@bx/contract';
import type { CallOutcome, Journal, WriteRequest } from '@bx/journal';
import type { Parent } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import {
  callsOfCell,
  type Chunk,
  chunksOfCell,
  type SeenCall,
  type Source,
} from '../tables/sources.js';
import { typedIn } from '../tables/statements/typed-in.js';

/** One piece of business data that a session held, as its own masks left it. */
export interface Sighting {
  /**
   * `read`: a read's reply. `reply`: a write's reply, or an error's body. `arguments`: a write's.
   * `preview`: a write's record, which bx read and the code was never given. `typed`: a goal, code, or
   * a person's answer.
   */
  kind: 'read' | 'reply' | 'arguments' | 'preview' | 'typed';
  value: Json;
  callId?: string;
  /** Unknown for the rows of a list that has not ended. */
  operation?: string;
  /** Where a list's rows were in the reply. Null if they are rows and that was not recorded. */
  path?: string[] | null;
  write?: WriteRequest;
  /** For an error's body. */
  failure?: { status?: number };
  /** These two are looked up only for row rules and masks by name. */
  args?: JsonObject;
  parents?: Parent[];
}

type Origin = Omit<Sighting, 'kind' | 'value'>;

/** Reads from the journal what cells have seen. Nothing reaches code before it is there. */
export class Sightings {
  constructor(
    private readonly sql: Sql,
    private readonly journal: Journal,
    private readonly withRequests = false,
  ) {}

  async *of(sources: Source[]): AsyncGenerator<[Sighting, Source]> {
    for (const source of sources) {
      for (const { id } of source.cells) {
        for await (const sighting of this.ofCell(id)) yield [sighting, source];
      }
    }
  }

  /** With the goals and the code, which no journal holds. */
  async *withTyped(sources: Source[]): AsyncGenerator<[Sighting, Source]> {
    yield* this.of(sources);
    for (const source of sources) {
      for (const sighting of await this.typedIn(source)) yield [sighting, source];
    }
  }

  async typedIn(source: Source): Promise<(Sighting & { value: string })[]> {
    return (await typedIn(this.sql, source)).map((value) => ({ kind: 'typed', value }));
  }

  async *ofCell(cellId: string): AsyncGenerator<Sighting> {
    const { sql, journal } = this;
    const chunks = Map.groupBy(await chunksOfCell(sql, cellId), ({ callId }) => callId);

    for (const call of await callsOfCell(sql, cellId)) {
      const outcome = await journal.outcomeOf(sql.tenant, call.id);
      const origin = { ...(await this.originOf(call)), callId: call.id };
      const path = (outcome && 'path' in outcome && outcome.path) || null;
      yield* ofRequest(origin);
      yield* this.ofChunks({ ...origin, path }, chunks.get(call.id));
      chunks.delete(call.id);

      if (!outcome) continue;
      if ('error' in outcome) {
        yield* ofFailure(origin, outcome.error);
      } else if (call.operation === 'ask') {
        yield { kind: 'typed', value: scalarText(outcome.result) };
      } else if (origin.write || call.kind === 'changes') {
        yield { ...origin, kind: 'reply', value: outcome.result };
      } else {
        const value = outcome.chunks ? (outcome.result as { rows: Json[] }).rows : outcome.result;
        yield { ...origin, kind: 'read', value, path: Array.isArray(value) ? path : [] };
      }
    }
    for (const [callId, unfinished] of chunks)
      yield* this.ofChunks({ callId, path: null }, unfinished);
  }

  private async *ofChunks(origin: Origin, chunks: Chunk[] = []): AsyncGenerator<Sighting> {
    for (const { callId, place } of chunks) {
      const value = await this.journal.chunkAt(this.sql.tenant, callId, place);
      yield { ...origin, kind: 'read', value };
    }
  }

  private async originOf(call: SeenCall): Promise<Origin> {
    const { sql, journal } = this;
    const { operation } = call;
    if (call.kind === 'changes') return { operation, args: {} };
    if (!call.sealedRequest) {
      const args = this.withRequests && (await recordedArguments(sql, call.id));
      return { operation, args: isJsonObject(args) ? args : undefined };
    }

    const write = journal.requestOf(sql.tenant, call);
    const reviews = this.withRequests && write.review ? [write.review] : [];
    const [review] = await journal.vault.find(sql.tenant, reviews);
    const { parents } = (review?.value ?? {}) as { parents?: Parent[] };
    return { operation, write, args: write.arguments ?? {}, parents };
  }
}

function ofRequest(origin: Origin): Sighting[] {
  if (!origin.write) return [];
  const { arguments: args = {}, before = null, after = null } = origin.write;
  return [
    { ...origin, kind: 'arguments', value: args },
    { ...origin, kind: 'preview', value: before },
    { ...origin, kind: 'preview', value: after },
  ];
}

/** A duplicate carries the earlier write's result, and a system's refusal ends with its body. */
export function ofFailure(
  origin: Origin,
  { code, message, details }: Extract<CallOutcome, { error: unknown }>['error'],
): Sighting[] {
  const isFromSystem = code === 'upstream_error' || details?.status !== undefined;
  const [, body] = (isFromSystem && /: (.+)/s.exec(message)) || [];
  const value = body ? jsonOrText(body) : (details?.result as Json | undefined);
  const failure = body ? { status: details?.status as number | undefined } : undefined;
  return value === undefined ? [] : [{ ...origin, kind: 'reply', value, failure }];
}

/** A write only hands back what the code put into it, under whatever name. */
export function isFromSystem({ kind, value, write }: Sighting): boolean {
  return kind === 'read' || (kind === 'preview' && value === write?.before);
}

export function isFile(value: Json): boolean {
  return [value].flat().some((part) => isJsonObject(part) && '$file' in part);
}
