import { randomUUID } from 'node:crypto';
import { BxError, type Json, type LeftAlone } from '@bx/contract';
import { matchKey } from '@bx/journal';
import { tokensIn, type VaultEntry } from '@bx/policy';
import { z } from 'zod';
import { type Call, tokensFor } from '../call.js';
import { authorize, type PermittedCall } from '../permitted-call.js';
import { withoutEchoes, type Write, writeOf } from './write.js';

/** How many writes of each kind of batch may be on their way at once. */
const LANES = { changes: 1, map: 8 };

const writesSchema = z
  .array(z.strictObject({ operation: z.string().max(300), arguments: z.custom<Json>() }))
  .min(1);
const SCHEMAS = {
  changes: z.strictObject({ reason: z.string().min(1).max(2000), writes: writesSchema }),
  map: z.strictObject({ reason: z.undefined().optional(), writes: writesSchema }),
};
const MALFORMED = {
  changes: 'A change set needs a reason of up to 2,000 characters, and writes.',
  map: 'A .map needs a list of writes, each with its operation and arguments.',
};

/** The writes that one call of the code asks for. */
export interface Batch<W extends Write = Write> {
  call: Call;
  writes: W[];
  /** False for a single write, which is its own call. */
  hasParts: boolean;
  lanes: number;
  reason?: string;
  /** Only for an undo: the past writes that it does not take back. */
  leftAlone?: LeftAlone[];
}

export function isBatch(name: string): name is keyof typeof LANES {
  return Object.hasOwn(LANES, name);
}

export function batchOfOne(call: Call, permitted: PermittedCall): Batch {
  return { call, writes: [writeOf(call, permitted, 0)], hasParts: false, lanes: 1 };
}

/** A change set or a `.map`, each of whose writes the caller may make. */
export function readBatch(call: Call, kind: keyof typeof LANES, known: VaultEntry[]): Batch {
  const { data } = SCHEMAS[kind].safeParse(call.args);
  if (!data) {
    throw new BxError('invalid_arguments', MALFORMED[kind]);
  }
  const { maxChanges } = call.limits;
  if (data.writes.length > maxChanges) {
    throw new BxError('too_large', `A change set or a .map may hold ${maxChanges} writes.`);
  }
  const byToken = Map.groupBy(known, ({ token }) => token);
  const writes = data.writes.map(({ operation, arguments: args }, place) => {
    const own = tokensIn(args ?? null).flatMap((token) => byToken.get(token) ?? []);
    return partOf(call, { name: operation, args, place }, own);
  });
  return { call, writes, hasParts: true, lanes: LANES[kind], reason: data.reason };
}

/** The calls that a `.map` stands for. */
export function itemsOf(args: Json): z.infer<typeof writesSchema> {
  return SCHEMAS.map.safeParse(args).data?.writes ?? [];
}

export function callOfPart(head: Call, name: string, args: Json): Call {
  const place = { matchKey: matchKey(name, args), occurrence: 0, clock: undefined };
  return { ...head, ...place, id: randomUUID(), name, args, tokens: tokensFor(head) };
}

function partOf(
  head: Call,
  { name, args, place }: { name: string; args: Json; place: number },
  known: VaultEntry[],
): Write {
  const call = callOfPart(head, name, args);
  let permitted: PermittedCall;
  try {
    permitted = authorize(call, known);
  } catch (error) {
    throw withoutEchoes(call, error);
  }
  if (permitted.operation.effect === 'write') return writeOf(call, permitted, place);
  throw new BxError('invalid_arguments', `${name} is a read, and cannot be part of a change set.`);
}
