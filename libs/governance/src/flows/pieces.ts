import { recordedArguments } from '@bx/audit';
import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { calls, type Journal } from '@bx/journal';
import { leavesOf, type OperationFlows, plainName } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import { ofFailure } from '../clearance/sightings.js';
import { type SeenValue, valuesIn } from './seen-values.js';

/** Only bare columns of one SELECT are sure to be what their names say. */
const PLAIN_SELECT =
  /^\s*select\s+(distinct\s+)?[\w."`*]+(\s*,\s*[\w."`*]+)*\s+from\s[\w\s.,=]*?(\swhere\s|;?\s*$)/i;

/** As much as is opened at once: a call's outcome, or one chunk of a long list. It never changes. */
export interface Piece {
  callId: string;
  operation: string;
  kind: calls.CallRow['kind'] | null;
  /** Only for a chunk. */
  place?: number;
  /** A rehearsal's write, which is in no journal. */
  predicted?: { args: JsonObject; result: Json };
}

const ruleNumbers = new WeakMap<OperationFlows, number>();
let ruleCount = 0;

/** Opens pieces, and tells their trusted values from the others. */
export class Pieces {
  private readonly names = new WeakMap<Piece, string>();

  constructor(
    private readonly sql: Sql,
    private readonly journal: Journal,
    readonly flowsOf: (operation: string) => OperationFlows,
  ) {}

  /** For remembering what a piece holds. What is trusted changes with the config and the catalog. */
  nameOf(piece: Piece): string {
    let name = this.names.get(piece);
    if (name) return name;
    const rule = this.flowsOf(piece.operation);
    if (!ruleNumbers.has(rule)) ruleNumbers.set(rule, ++ruleCount);
    const place = piece.predicted ? 'predicted' : piece.place;
    this.names.set(piece, (name = `${piece.callId} ${place} ${ruleNumbers.get(rule)}`));
    return name;
  }

  async valuesOf(piece: Piece): Promise<SeenValue[]> {
    const values = valuesIn(await this.contentOf(piece), this.flowsOf(piece.operation).untrusted);
    if (piece.kind !== 'write' || !values.some(({ trust }) => trust === 'outside')) return values;
    // A write's reply repeats the code's own text, which tells the code nothing.
    const own = new Set(textsIn((await this.argumentsOf(piece)) ?? null));
    return values.filter(({ text }) => !own.has(text));
  }

  /** The texts that the code put into the call. Nothing if its result cannot vouch at all. */
  async inputsOf(piece: Piece): Promise<string[] | undefined> {
    if (!piece.predicted) {
      const outcome = await this.journal.outcomeOf(this.sql.tenant, piece.callId);
      if (!outcome || 'error' in outcome) return undefined;
      // A dry run's reads show its own writes, which nobody approved.
      if (outcome.predictedIds && piece.kind !== 'planned') return undefined;
    }
    const args = await this.argumentsOf(piece);
    return args && !computesFields(args) ? textsIn(args) : undefined;
  }

  /** False for a call that was refused. One whose outcome was erased may have held anything. */
  async holdsData({ callId, place, predicted }: Piece): Promise<boolean> {
    if (predicted || place !== undefined) return true;
    const outcome = await this.journal.outcomeOf(this.sql.tenant, callId);
    return !outcome || 'result' in outcome || ofFailure({}, outcome.error).length > 0;
  }

  async contentOf({ callId, place, predicted }: Piece): Promise<Json> {
    const { journal, sql } = this;
    if (predicted) return predicted.result;
    if (place !== undefined) return journal.chunkAt(sql.tenant, callId, place);
    const outcome = await journal.outcomeOf(sql.tenant, callId);
    if (!outcome) return null;
    if ('error' in outcome) return ofFailure({}, outcome.error)[0]?.value ?? null;
    const { result, chunks } = outcome;
    return chunks && isJsonObject(result) ? (result.rows ?? null) : result;
  }

  private async argumentsOf({ callId, kind, predicted }: Piece): Promise<JsonObject | undefined> {
    const { journal, sql } = this;
    if (predicted) return predicted.args;
    if (kind === 'write') {
      const row = await calls.get(sql, callId);
      // Other results are made up, or were an earlier write's.
      return row.state === 'applied' ? journal.requestOf(sql.tenant, row).arguments : undefined;
    }
    const args = await recordedArguments(sql, callId);
    return isJsonObject(args) ? args : undefined;
  }
}

export function textsIn(value: Json): string[] {
  return leavesOf(value).flatMap(({ leaf }) => (leaf === null ? [] : scalarText(leaf)));
}

/** Code that writes a query can give any value any name. */
export function computesFields(args: JsonObject): boolean {
  return Object.entries(args).some(([name, value]) => {
    if (plainName(name) !== 'sql') return /^(apply|compute)$/.test(plainName(name)) && !!value;
    const text = scalarText(value);
    const isOneSelect = text.match(/\b(select|values|table)\b/gi)?.length === 1;
    return !isOneSelect || !PLAIN_SELECT.test(text);
  });
}
