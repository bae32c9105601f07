// A record's fields, under whichever spelling an argument has for them.

import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { Connector, RelatedCall, WriteFacts } from '@bx/plugin';
import { plainName } from '@bx/policy';
import { isSameValue } from '../writes/current/record-print.js';

/** The fields that differ, where a missing one counts as null at any depth. */
export function differences(one: JsonObject, other: JsonObject): string[] {
  return Object.keys({ ...one, ...other }).filter((field) => {
    const [mine, theirs] = [one[field] ?? null, other[field] ?? null];
    return isJsonObject(mine) && isJsonObject(theirs)
      ? differences(mine, theirs).length > 0
      : !isSameValue(mine, theirs);
  });
}

export function fieldNamed(record: JsonObject, name: string): string | undefined {
  if (Object.hasOwn(record, name)) return name;
  return Object.keys(record).find((field) => plainName(field) === plainName(name));
}

export function fieldIn(record: JsonObject, name: string): Json | undefined {
  return record[fieldNamed(record, name) ?? name];
}

export function pick(record: JsonObject, fields: string[]): JsonObject {
  return Object.fromEntries(fields.map((field) => [field, record[field] ?? null]));
}

/** Nothing if the operation would refuse these arguments. */
export function factsOf(
  connector: Connector,
  { operation, args }: RelatedCall,
): WriteFacts | undefined {
  try {
    connector.prepare(operation, args);
    return connector.inspectWrite(operation, args);
  } catch {
    return undefined;
  }
}
