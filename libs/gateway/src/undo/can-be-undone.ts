import type { Json } from '@bx/contract';
import { holdsStars, leavesOf, mapLeaves, Masker } from '@bx/policy';
import { tokensFor } from '../call.js';
import { predictResult } from '../rehearsal/predicted-result.js';
import type { Write } from '../writes/write.js';
import { inverseOf, sourcesOf } from './inverse.js';

/** Judged before the write is sent, so its result is a guess. */
export function canBeUndone({ call, permitted, facts }: Write, before: Json | undefined): boolean {
  const { operation, connector, clearArgs: args } = permitted;
  const declared = call.directory.inverseOf(call.identity.tenant, operation.name);
  const guess = facts.record ? null : predictResult(operation, facts.applyTo(null)).value;
  // Only the masked result is kept, so an id that is starred out will be lost.
  const shown = new Masker(call.rights.masks, tokensFor(call)).mask(guess);
  const made = { operation, connector, args, facts, before, result: withoutStarred(guess, shown) };
  if (!declared?.needsResult) return !!inverseOf(made, declared);
  return !!declared.argsOf(sourcesOf(made), { withoutResult: true });
}

function withoutStarred(real: Json, shown: Json): Json {
  const starred = leavesOf(shown)
    .filter(({ leaf }) => typeof leaf === 'string' && holdsStars(leaf))
    .map(({ path }) => String(path));
  return mapLeaves(real, (leaf, path) => (starred.includes(String(path)) ? null : leaf));
}
