// The inverse of an update: the same operation, with each field that it changed as that was before.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { Field, RelatedCall } from '@bx/plugin';
import { plainName } from '@bx/policy';
import { isSameValue } from '../writes/current/record-print.js';
import { recordIn, shownAfter } from './envelopes.js';
import { differences, factsOf, fieldNamed, pick } from './fields.js';
import type { Made } from './made.js';

/** `found` is what a read will show just before the inverse, if that is known. */
export function reversal(made: Made, found: Json | undefined): RelatedCall | undefined {
  const { connector, operation, facts } = made;
  const expected = shownAfter(facts, made.before ?? null);
  const before = recordIn(made.before ?? null);
  const [after, now] = [recordIn(expected), recordIn(found ?? expected)];
  if (!isJsonObject(before) || !isJsonObject(after) || !isJsonObject(now)) return undefined;

  // A field that the read never shows, such as a password, was not empty: its value is unknown.
  const changed = differences(before, after);
  const isShown = (field: string): boolean =>
    field in before || (found ? field in now : declares(facts.record?.operation.returns, field));
  if (!changed.every(isShown)) return undefined;

  // The rest is written as it is now, so a version number that the write passed on stays current.
  const wanted = { ...after, ...now };
  for (const field of changed) wanted[field] = earlier(before[field], after[field], now[field]);
  const others = Object.keys(before).filter(
    (field) => made.alsoChanged?.includes(field) && !changed.includes(field),
  );
  const dropped = Object.keys(before).filter(
    (field) => !(field in after) || (others.includes(field) && !(field in now)),
  );
  const followed = others.filter((field) => declares({ fields: operation.parameters }, field));

  const args = withoutRequestMarks(made);
  const revert = (given: JsonObject, more: JsonObject): JsonObject => {
    const entries = Object.entries(given).map(([name, value]): [string, Json] => {
      if (given === args && name in (facts.record?.args ?? {})) return [name, value];
      // A declared request may set a field through an argument of another name.
      const field =
        fieldNamed(after, name) ?? changed.find((one) => isSameValue(after[one] ?? null, value));
      if (field) return [name, { ...wanted, ...more }[field] ?? null];
      return [name, isJsonObject(value) ? fill(value, more) : value];
    });
    return Object.fromEntries(entries);
  };
  const fill = (given: JsonObject, more: JsonObject): JsonObject => {
    const isWrapper = Object.keys(given).every(
      (name) => isJsonObject(given[name]) && !fieldNamed(after, name),
    );
    const missing = Object.keys(more).filter((field) => !isWrapper && !fieldNamed(given, field));
    return { ...pick(more, missing), ...revert(given, more) };
  };

  for (const fields of [[...dropped, ...followed], dropped]) {
    const [more, restored] = [pick(before, fields), [...changed, ...fields]];
    for (const reverted of [fill(args, more), revert(args, more)]) {
      const effect = factsOf(connector, { operation, args: reverted });
      const left = effect?.path === facts.path && recordIn(shownAfter(effect, found ?? expected));
      if (isJsonObject(left) && !differences(left, before).some((one) => restored.includes(one)))
        return { operation, args: reverted };
    }
  }
  return undefined;
}

/** A system that has merged an object into the old one must be told which keys to take out again. */
function earlier(before: Json = null, given: Json = null, now: Json = null): Json {
  const hasMerged = isJsonObject(now) && isJsonObject(given) && differences(now, given).length > 0;
  if (!hasMerged || !isJsonObject(before)) return before;
  const restored = Object.keys(given).map((key) => [
    key,
    earlier(before[key], given[key], now[key]),
  ]);
  return { ...before, ...(Object.fromEntries(restored) as JsonObject) };
}

/** An ETag or an idempotency key that the code passed belongs to the first request alone. */
function withoutRequestMarks({ connector, operation, args, facts }: Made): JsonObject {
  const matters = ([name, value]: [string, Json]): boolean => {
    if (value === null || fieldNamed(facts.readOnly, name)) return true;
    const { [name]: _left, ...rest } = args;
    try {
      return !isSameValue(connector.inspectWrite(operation, rest).content, facts.content);
    } catch {
      return true;
    }
  };
  return Object.fromEntries(Object.entries(args).filter(matters));
}

/** At any depth, since the record may be in an envelope. */
function declares(shape: { fields?: Field[] } | undefined, name: string): boolean {
  return !!shape?.fields?.some(
    (one) => plainName(one.name) === plainName(name) || declares(one, name),
  );
}
