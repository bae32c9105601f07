// The write that takes another one back. No connector knows of undoing: a candidate is made from
// what was recorded, and kept only if the connector says that it would have the opposite effect.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { Connector, Operation, RelatedCall, WriteFacts } from '@bx/plugin';
import { plainName } from '@bx/policy';
import { isSameValue, withoutEnvelope } from '../writes/current/record-print.js';
import type { DeclaredInverse } from './declared-inverses.js';

/** A write, with nothing masked. `before` is undefined if no read shows its record. */
export interface Made extends RelatedCall {
  connector: Connector;
  facts: WriteFacts;
  before: Json | undefined;
  result: Json;
}

/** Nothing if there is none. `now` is the record as the inverse will find it. */
export function inverseOf(
  made: Made,
  declared: DeclaredInverse | null | undefined,
  now?: Json,
): RelatedCall | undefined {
  const { record, collection, setsState, applyTo } = made.facts;
  if (declared !== undefined) return declared ? asDeclared(made, declared) : undefined;
  if (!record) return collection?.member && deletion(made, collection.member.operation);
  if (!setsState || made.before === undefined) return undefined;

  const before = withoutEnvelope(made.before);
  if (before === null) return deletion(made, record.operation);
  const after = applyTo(before);
  if (!isJsonObject(before)) return undefined;
  if (after === null) return recreation(made, before);
  const current = withoutEnvelope(now ?? after);
  return isJsonObject(after) && isJsonObject(current)
    ? reversal(made, before, after, current)
    : undefined;
}

/** The fields that differ, where a missing one counts as null. */
export function differences(one: JsonObject, other: JsonObject): string[] {
  return Object.keys({ ...one, ...other }).filter(
    (field) => !isSameValue(one[field] ?? null, other[field] ?? null),
  );
}

function asDeclared(made: Made, declared: DeclaredInverse): RelatedCall | undefined {
  const operation = made.connector.operations.find(({ name }) => name === declared.operation);
  if (operation?.effect !== 'write') return undefined;
  const [result, before] = [withoutEnvelope(made.result), withoutEnvelope(made.before ?? null)];
  try {
    return { operation, args: declared.argsOf({ args: made.facts.fields, result, before }) };
  } catch {
    return undefined;
  }
}

/** The same operation, with each field that it changed as that was before. */
function reversal(
  { connector, operation, args, facts }: Made,
  before: JsonObject,
  after: JsonObject,
  now: JsonObject,
): RelatedCall | undefined {
  const changed = differences(before, after);
  // The rest is written as it is now, so a version number that the write passed on stays current.
  const wanted = { ...after, ...now, ...pick(before, changed) };
  const dropped = pick(
    before,
    Object.keys(before).filter((field) => !(field in after)),
  );

  const revert = (given: JsonObject): JsonObject => {
    const entries = Object.entries(given).map(([name, value]): [string, Json] => {
      const field = fieldNamed(after, name);
      if (!field) return [name, isJsonObject(value) ? { ...dropped, ...revert(value) } : value];
      const namesRecord = given === args && name in (facts.record?.args ?? {});
      return [name, namesRecord ? value : (wanted[field] ?? null)];
    });
    return Object.fromEntries(entries);
  };
  const reverted = revert(args);
  return [reverted, { ...dropped, ...reverted }]
    .map((candidate) => ({ operation, args: candidate }))
    .find((candidate) => {
      const left = factsOf(connector, candidate)?.applyTo(now);
      return isJsonObject(left) && !differences(left, before).some((one) => changed.includes(one));
    });
}

function deletion({ connector, facts, result }: Made, read: Operation): RelatedCall | undefined {
  const created = withoutEnvelope(result);
  const key = facts.collection?.member?.key;
  const known = {
    ...facts.fields,
    ...(isJsonObject(created) ? created : {}),
    ...(key && { [key]: idIn(created, key, read) ?? fieldIn(facts.fields, key) ?? null }),
    ...facts.record?.args,
  };
  return (
    connector.operations
      .filter(({ record, path }) => record === read.name && path === read.path)
      // An update that is given no field would look like a deletion.
      .filter(({ parameters }) => !parameters.some(({ name, inBody }) => inBody || name === 'body'))
      .map((operation) => {
        const parameters = operation.parameters.filter(({ required }) => required);
        return { operation, args: argumentsFrom({ ...operation, parameters }, known) };
      })
      .find((candidate) => {
        const { setsState, applyTo } = factsOf(connector, candidate) ?? {};
        return setsState && applyTo?.({}) === null;
      })
  );
}

/** Only if the record gets its key back: under a new one, whatever referred to it would stay broken. */
function recreation({ connector, facts }: Made, before: JsonObject): RelatedCall | undefined {
  const { operation: read, args: place } = facts.record as RelatedCall;
  return connector.operations
    .filter(({ effect, record }) => effect === 'write' && !record)
    .filter(({ path }) => !path || read.path?.startsWith(path))
    .map((operation) => ({ operation, args: argumentsFrom(operation, { ...place, ...before }) }))
    .find((candidate) => {
      const { collection, applyTo } = factsOf(connector, candidate) ?? {};
      if (collection?.member?.operation.name !== read.name) return false;
      const { key } = collection.member;
      return isSameValue(idIn(applyTo?.(null) ?? null, key, read) ?? null, place[key] ?? '');
    });
}

/** A record's id, which `/orders/{id}` may call `order_id`, and `/orders/{order_id}` may call `id`. */
function idIn(record: Json, key: string, { path = '' }: Operation): Json | undefined {
  if (!isJsonObject(record)) return record ?? undefined;
  const collection = plainName(path.split('/').at(-2) ?? '').replace(/s$/, '');
  return [key, 'id', `${collection}id`].map((name) => fieldIn(record, name)).find(Boolean);
}

function argumentsFrom({ parameters }: Operation, values: JsonObject): JsonObject {
  return Object.fromEntries(
    parameters.flatMap(({ name }) => {
      const value = fieldIn(values, name);
      return value === undefined || value === null || name === 'body' ? [] : [[name, value]];
    }),
  );
}

/** Nothing if the operation would refuse these arguments. */
function factsOf(connector: Connector, { operation, args }: RelatedCall): WriteFacts | undefined {
  try {
    connector.prepare(operation, args);
    return connector.inspectWrite(operation, args);
  } catch {
    return undefined;
  }
}

function fieldNamed(record: JsonObject, name: string): string | undefined {
  if (Object.hasOwn(record, name)) return name;
  return Object.keys(record).find((field) => plainName(field) === plainName(name));
}

function fieldIn(record: JsonObject, name: string): Json | undefined {
  return record[fieldNamed(record, name) ?? name];
}

function pick(record: JsonObject, fields: string[]): JsonObject {
  return Object.fromEntries(fields.map((field) => [field, record[field] ?? null]));
}
