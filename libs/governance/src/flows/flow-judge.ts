import type { TenantConfig } from '@bx/config';
import { type Doubt, type DoubtOrigin, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { Journal, WriteRequest } from '@bx/journal';
import { type FlowOperation, flowsOf, leavesOf, matchesAny, type OperationFlows } from '@bx/policy';
import type { Sql } from '@bx/runtime';
import { textOfConfig } from './config-text.js';
import { Origins } from './origins.js';
import { Pieces } from './pieces.js';
import { Plantings } from './plantings.js';
import { keyOf, partsOf, wordKeysIn } from './spelling.js';
import { Trail } from './trail.js';
import { type Voucher, Vouchers, type Vouching } from './vouchers.js';

/** A count or an amount is nobody's account. */
const LONG_NUMBER = /^\d{6,}$/;

export interface FlowScope {
  config: TenantConfig;
  flowsOf: (operation: string) => OperationFlows;
  sessionId: string;
  rehearsedCellId: string | null;
  /** The caller's own name and attributes, which vouch as the config does. */
  about: string[];
}

/** A call that is about to leave. */
export interface Outgoing {
  operation: FlowOperation;
  /** As the code has them, and with tokens restored. */
  args: JsonObject;
  clearArgs: JsonObject;
}

export interface FlowVerdict extends Pick<WriteRequest, 'doubts' | 'plants' | 'lifts'> {
  /** Only where untrusted text has been read, so that there was something to decide. */
  vouched?: ({ argument: string; value: string } & Voucher)[];
}

interface Value {
  argument: string;
  value: string;
  clear: string;
}

/** Judges where one cell's calls send money or data, by where its tree has seen each value. */
export class FlowJudge {
  /** A rehearsal has gone past a doubt, as if a person had approved it. */
  hasAssumedApproval = false;

  private readonly pieces: Pieces;
  private readonly trail: Trail;
  private readonly plantings: Plantings;
  private readonly vouchers: Vouchers;
  private readonly origins: Origins;

  constructor(
    sql: Sql,
    journal: Journal,
    readonly scope: FlowScope,
  ) {
    const { config, sessionId, rehearsedCellId, about } = scope;
    const said = { by: 'config', text: [textOfConfig(config), ...about].join(' | ') } as const;
    this.pieces = new Pieces(sql, journal, scope.flowsOf);
    this.trail = new Trail(sql, this.pieces, sessionId, rehearsedCellId);
    this.plantings = new Plantings(sql);
    this.vouchers = new Vouchers(this.trail, this.pieces, this.plantings, said);
    this.origins = new Origins(sql, journal, this.trail, this.pieces, this.plantings);
  }

  /** The confidential operation whose result bars this one, if the tree has had such a result. */
  async barrierTo(operation: string): Promise<string | undefined> {
    await this.trail.catchUp();
    for (const piece of this.trail.pieces) {
      if (!matchesAny(this.scope.flowsOf(piece.operation).notTo, operation)) continue;
      if (await this.pieces.holdsData(piece)) return piece.operation;
    }
    return undefined;
  }

  async judge(calls: Outgoing[]): Promise<FlowVerdict[]> {
    const destinations = calls.map((call) => this.destinationsOf(call));
    const contents = calls.map(storedBy);
    if ([...destinations, ...contents].flat().length === 0) return calls.map(() => ({}));

    await this.trail.catchUp();
    const exposure = await this.origins.exposure();
    const stored = exposure ? contents : [];
    const vouching = await this.vouchers.of(keysOf(destinations.flat(), stored.flat()));
    const isDoubted = (key: string): boolean =>
      !vouching.vouchers.has(key) && (!!exposure || vouching.plantings.has(key));
    const doubted = new Set(
      destinations
        .flat()
        .map(({ value }) => keyOf(value))
        .filter(isDoubted),
    );
    // If a person approves, these are planted no longer.
    if ([...doubted].some((key) => vouching.plantings.has(key))) this.vouchers.forget();
    const origins = await this.origins.of([...doubted]);

    return destinations.map((own, place): FlowVerdict => {
      const unvouched = own.filter(({ value }) => doubted.has(keyOf(value)));
      const doubts = unvouched.map(({ argument, value }): Doubt => {
        const key = keyOf(value);
        return {
          argument,
          value,
          origin: origins.get(key) ?? otherOrigin(key, vouching, exposure),
        };
      });
      const vouched = own.flatMap(({ argument, value }) => {
        const voucher = vouching.vouchers.get(keyOf(value));
        return voucher && exposure ? { argument, value, ...voucher } : [];
      });
      const marks = this.marksOf(stored[place] ?? [], own, unvouched, vouching);
      return { doubts: unlessEmpty(doubts), vouched: unlessEmpty(vouched), ...marks };
    });
  }

  /** Makes a rehearsal's later decisions those that would follow the real write. */
  assume(write: { callId: string; operation: string }, request: WriteRequest, result: Json): void {
    const predicted = { args: request.arguments ?? {}, result };
    this.trail.addPredicted({ ...write, kind: 'write', predicted });
    this.plantings.assume(write, request);
    this.hasAssumedApproval ||= !!request.doubts;
  }

  private destinationsOf({ operation, args, clearArgs }: Outgoing): Value[] {
    const { destinations } = flowsOf(this.scope.config.flows, operation);
    const [shown = [], clear = []] = [args, clearArgs].map((view) =>
      destinations
        .in(view)
        .flatMap(({ argument, value }) =>
          partsOf(value).map((part) => ({ argument, value: part })),
        ),
    );
    return paired(shown, clear);
  }

  /** A doubted value is sent only once a person has seen it, and is then no longer planted. */
  private marksOf(
    stored: Value[],
    destinations: Value[],
    unvouched: Value[],
    { vouchers, plantings }: Vouching,
  ): Pick<FlowVerdict, 'plants' | 'lifts'> {
    const judged = new Set(destinations.flatMap(spellingsOf).map(keyOf));
    const isClean = (key: string): boolean => vouchers.has(key) || judged.has(key);
    const plants = stored
      .filter(({ value }) => !isClean(keyOf(value)))
      .flatMap((one) =>
        spellingsOf(one).flatMap((text) => this.plantings.marksOf(text, one.argument, isClean)),
      );
    const lifts = unvouched.flatMap((one) => [
      ...spellingsOf(one).map((text) => this.plantings.markOf(keyOf(text))),
      ...(plantings.get(keyOf(one.value)) ?? []).map(({ mark }) => mark),
    ]);
    return { plants: unlessEmpty([...new Set(plants)]), lifts: unlessEmpty([...new Set(lifts)]) };
  }
}

/** What a write puts into a system, from where it could be read back. */
function storedBy({ operation, args, clearArgs }: Outgoing): Value[] {
  if (operation.effect === 'read') return [];
  const [shown = [], clear = []] = [args, clearArgs].map((view) =>
    leavesOf(view).flatMap(({ leaf, path }) => {
      const value = scalarText(leaf);
      const counts = typeof leaf === 'string' ? !!leaf.trim() : LONG_NUMBER.test(value);
      return counts && !path.includes('$file') ? { argument: path.join('.'), value } : [];
    }),
  );
  return paired(shown, clear);
}

function paired(shown: Omit<Value, 'clear'>[], clear: Omit<Value, 'clear'>[]): Value[] {
  const areAligned = shown.length === clear.length;
  return shown.map((one, place) => ({
    ...one,
    clear: (areAligned ? clear[place]?.value : undefined) ?? one.value,
  }));
}

function spellingsOf({ value, clear }: Value): string[] {
  return value === clear ? [value] : [value, clear];
}

function keysOf(destinations: Value[], stored: Value[]): Map<string, string> {
  return new Map([
    ...stored.flatMap(({ value }) => wordKeysIn(value)).map((key) => [key, key] as const),
    ...[...stored, ...destinations].map(
      ({ value, clear }) => [keyOf(value), keyOf(clear)] as const,
    ),
  ]);
}

function otherOrigin(key: string, { plantings }: Vouching, exposure?: DoubtOrigin): DoubtOrigin {
  const [planting] = plantings.get(key) ?? [];
  if (!planting) return exposure ?? { kind: 'unseen' };
  return { kind: 'written', operation: planting.operation, callId: planting.callId };
}

function unlessEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}
