// What a write would probably answer. Ids that only the system can choose are made up.

import { randomInt, randomUUID } from 'node:crypto';
import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { Placeholder } from '@bx/journal';
import type { Field, Operation } from '@bx/plugin';
import { ENVELOPE } from '../writes/current/record-print.js';

const ID_WORD = /(^|[_\s-])(id|key|number|no|code|uuid|guid|ref|reference)$/i;
const ID_SUFFIX = /[a-z\d](Id|ID|Key|Number|No|Code|Uuid|UUID|Ref)$|[号码]$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const BLANK_UUID = '00000000-0000-0000-0000-000000000000';
const BLANKS: [type: RegExp, blank: Json][] = [
  [/^list/, []],
  [/^dict/, {}],
  [/^uuid/, BLANK_UUID],
  [/^(int|float|Decimal)/, 0],
  [/^bool/, false],
  [/^"|str/, ''],
];

export interface PredictedResult {
  value: Json;
  madeUp: Omit<Placeholder, 'callId'>[];
}

/** `given` is the record as the write leaves it. `sample` is an earlier real result, if there is one. */
export function predictResult(operation: Operation, given: Json, sample?: Json): PredictedResult {
  const shape = sample === undefined ? declaredShape(operation) : sample;
  const keys = operation.returns.keys ?? [];
  const madeUp: PredictedResult['madeUp'] = [];

  const fill = (known: Json | undefined, like: Json, path: string[]): Json => {
    if (Array.isArray(known) && Array.isArray(like)) {
      return known.map((item, index) => fill(item, like[0] ?? null, [...path, String(index)]));
    }
    if (!isJsonObject(like) || (known !== undefined && !isJsonObject(known))) {
      return known === undefined ? like : known;
    }
    const fields: JsonObject = known ?? {};
    const envelope = Object.keys(like).find((name) => ENVELOPE.test(name) && !(name in fields));
    const own = envelope && isJsonObject(like[envelope]) ? { [envelope]: fields } : fields;
    const filled = Object.entries(like).map(([name, blank]): [string, Json] => {
      const isId = keys.includes(name) || ID_WORD.test(name) || ID_SUFFIX.test(name);
      if (name in own || !isId || isJsonObject(blank) || Array.isArray(blank)) {
        return [name, fill(own[name], blank, [...path, name])];
      }
      const id = idLike(blank);
      madeUp.push({ text: scalarText(id), path: [...path, name] });
      return [name, id];
    });
    return { ...Object.fromEntries(filled), ...withoutKeysOf(like, own) };
  };

  if (typeof shape === 'number' || (typeof shape === 'string' && /\d|^$/.test(shape))) {
    const id = idLike(shape);
    return { value: id, madeUp: [{ text: scalarText(id), path: [] }] };
  }
  if (!isJsonObject(shape)) return { value: Array.isArray(shape) ? [] : shape, madeUp };
  return { value: fill(isJsonObject(given) ? given : {}, shape, []), madeUp };
}

export function valueAt(result: Json, path: string[]): Json | undefined {
  return path.reduce<Json | undefined>(
    (value, name) =>
      isJsonObject(value) || Array.isArray(value) ? (value as JsonObject)[name] : undefined,
    result,
  );
}

function declaredShape({ returns }: Operation): Json {
  if (returns.type === 'None') return null;
  if (returns.list) return [];
  if (returns.fields.length > 0) return blanksOf(returns.fields);
  const blank = blankOfType(returns.type ?? '');
  return typeof blank === 'object' ? { id: 0 } : blank;
}

function blanksOf(fields: Field[]): JsonObject {
  const blankOf = ({ type, fields: inner }: Field): Json => {
    if (inner) return type.startsWith('list') ? [blanksOf(inner)] : blanksOf(inner);
    return blankOfType(type);
  };
  return Object.fromEntries(fields.map((field) => [field.name, blankOf(field)]));
}

function blankOfType(type: string): Json {
  return BLANKS.find(([pattern]) => pattern.test(type))?.[1] ?? null;
}

/** Nine digits fit a 32-bit integer and SAP's ten characters, and are no time of day. */
function idLike(example: Json): Json {
  if (typeof example === 'string' && UUID.test(example)) return randomUUID();
  const number = randomInt(900_000_000, 1_000_000_000);
  return typeof example === 'string' ? String(number) : number;
}

function withoutKeysOf(other: JsonObject, fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !(name in other)));
}
