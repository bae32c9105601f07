// The write that takes another one back. No connector knows of undoing: a candidate is made from
// what was recorded, and kept only if the connector says that it would have the opposite effect.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { Operation, RelatedCall } from '@bx/plugin';
import { plainName } from '@bx/policy';
import { isSameValue, withoutEnvelope } from '../writes/current/record-print.js';
import type { DeclaredInverse, Sources } from './declared-inverses.js';
import { recordIn } from './envelopes.js';
import { factsOf, fieldIn } from './fields.js';
import type { Made } from './made.js';
import { reversal } from './reversal.js';

/** Nothing if there is none. `now` is what a read will show just before it. */
export function inverseOf(
  made: Made,
  declared: DeclaredInverse | null | undefined,
  now?: Json,
): RelatedCall | undefined {
  const { record, collection, setsState, applyTo } = made.facts;
  if (declared !== undefined) return declared ? asDeclared(made, declared) : undefined;
  if (!record) return collection?.member && deletion(made, collection.member.operation);
  if (!setsState || made.before === undefined) return undefined;

  const before = recordIn(made.before);
  if (before === null) return deletion(made, record.operation);
  if (!isJsonObject(before)) return undefined;
  return applyTo(before) === null ? recreation(made, before) : reversal(made, now);
}

function asDeclared(made: Made, declared: DeclaredInverse): RelatedCall | undefined {
  const operation = made.connector.operations.find(({ name }) => name === declared.operation);
  const args = declared.argsOf(sourcesOf(made));
  if (!operation || !args) return undefined;
  return factsOf(made.connector, { operation, args }) && { operation, args };
}

export function sourcesOf({ facts, result, before = null }: Made): Sources {
  return { args: facts.fields, result: withoutEnvelope(result), before: withoutEnvelope(before) };
}

function deletion({ connector, facts, result }: Made, read: Operation): RelatedCall | undefined {
  const created = recordIn(result);
  const key = facts.collection?.member?.key;
  const known = {
    ...(isJsonObject(created) ? created : {}),
    // Under `/orders/{id}/notes`, `id` is the order's, although the new note has one too.
    ...facts.fields,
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
  return fieldIn(record, key) ?? fieldIn(record, 'id') ?? fieldIn(record, `${collection}id`);
}

function argumentsFrom({ parameters }: Operation, values: JsonObject): JsonObject {
  return Object.fromEntries(
    parameters.flatMap(({ name }) => {
      const value = fieldIn(values, name);
      return value === undefined || value === null || name === 'body' ? [] : [[name, value]];
    }),
  );
}
