// Checks code's values against their declared types, and writes them for a body or for a URL.

import {
  BxError,
  didYouMean,
  isJsonObject,
  type Json,
  type JsonObject,
  scalarText,
} from '@bx/contract';
import { Decimal } from 'decimal.js';
import { NUMBER_TYPES, numberFrom } from './decode.js';
import type { Member, Shape, Version } from './metadata/model.js';

const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[-+]\d\d:\d\d)?)?$/;
const TIME = /^([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?$/;
const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** A server that decodes a URL twice, or takes a backslash for an escape, would end the text there. */
const MAY_END_A_LITERAL = /%2[567]|\\'|\\$/;
const MAX_EXPONENT = 400;

const V2_SUFFIXES: Record<string, string> = { Decimal: 'M', Int64: 'L', Double: 'd', Single: 'f' };
const PREFIXES: Record<Version, Record<string, string>> = {
  2: { Guid: 'guid', DateTime: 'datetime', DateTimeOffset: 'datetimeoffset', Time: 'time' },
  4: { Duration: 'duration', Binary: 'binary' },
};

export function invalid(message: string): BxError {
  return new BxError('invalid_arguments', message);
}

/** The value as a read would show it. Throws if it is not of the member's type. */
export function conform(value: Json, member: Member, path = member.name): Json {
  if (value === null) return null;
  if (member.isList) {
    if (!Array.isArray(value)) throw invalid(`${path} must be a list.`);
    return value.map((item) => conform(item, { ...member, isList: false }, path));
  }
  if (member.shape) return conformRecord(value, member.shape, path);
  const conformed = conformScalar(value, member);
  if (conformed === undefined) throw invalid(`${path} must be ${expected(member)}.`);
  return conformed;
}

/** Of a value that conforms. */
export function toBody(value: Json, member: Member, version: Version): Json {
  if (Array.isArray(value)) return value.map((item) => toBody(item, member, version));
  const { type, shape } = member;
  if (isJsonObject(value)) return shape ? recordToBody(value, shape, version) : value;
  if (value === null) return null;
  if (type === 'Decimal' || type === 'Int64') return scalarText(value);
  if (version === 4) return value;
  if (type === 'Time') return v2Time(scalarText(value));
  if (!type.startsWith('DateTime'))
    return type === 'Double' || type === 'Single' ? scalarText(value) : value;
  return `/Date(${instantOf(scalarText(value))}${type === 'DateTime' ? '' : '+0000'})/`;
}

export function recordToBody(record: JsonObject, shape: Shape, version: Version): JsonObject {
  return Object.fromEntries(
    Object.entries(record).map(([name, value]) => {
      const member = shape.members.get(name);
      return [name, member ? toBody(value, member, version) : value];
    }),
  );
}

/** Of a value that conforms, and is neither a list nor a record. */
export function toLiteral(value: Json, member: Member, version: Version): string {
  const { type, isDay, choices } = member;
  const text = scalarText(value);
  if (value === null || type === 'Boolean') return text;
  if (NUMBER_TYPES.has(type)) return text + ((version === 2 && V2_SUFFIXES[type]) || '');
  // `apply` is in version 4's syntax, even where the types are version 2's.
  if (version === 4 && (type === 'Time' || isDay)) return text;
  if (version === 4 && type === 'DateTime') return `${text}Z`;
  if (type === 'Time') return `time'${v2Time(text)}'`;
  const prefix = choices?.type ?? PREFIXES[version][type];
  const isBare = !prefix && /^(Guid|Date|DateTimeOffset|TimeOfDay)$/.test(type);
  return isBare ? text : (prefix ?? '') + quoted(isDay ? `${text}T00:00:00` : text);
}

export function quoted(text: string): string {
  if (MAY_END_A_LITERAL.test(text) || !text.isWellFormed()) {
    throw invalid(
      'Text in a key or a filter cannot hold %25, %26, %27, or a backslash before a quote.',
    );
  }
  return `'${text.replaceAll("'", "''")}'`;
}

function conformRecord(value: Json, { members, isOpen }: Shape, path: string): JsonObject {
  if (!isJsonObject(value)) throw invalid(`${path} must be a dict of fields.`);
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => {
      const member = members.get(name);
      if (member) return [name, conform(item, member, `${path}.${name}`)];
      if (isOpen && /^\w+$/.test(name) && !isJsonObject(item)) return [name, item];
      const advice = didYouMean(name, [...members.keys()]);
      throw invalid(`${path} has no field "${name.slice(0, 100)}".${advice}`);
    }),
  );
}

function conformScalar(value: Json, { type, isDay, choices }: Member): Json | undefined {
  if (/^(Geo|Untyped|PrimitiveType)/.test(type)) return value;
  if (type === 'Boolean') return typeof value === 'boolean' ? value : undefined;
  if (Array.isArray(value) || isJsonObject(value) || typeof value === 'boolean') return undefined;
  const text = scalarText(value);
  if (NUMBER_TYPES.has(type)) return conformNumber(text, /Int|Byte/.test(type));
  if (type.startsWith('Date')) return conformMoment(text, isDay ? 'Date' : type);
  if (type.startsWith('Time')) return TIME.test(text) ? text.padEnd(8, ':00') : undefined;
  if (type === 'Guid') return GUID.test(text) ? text : undefined;
  if (choices)
    return text.split(',').every((one) => choices.names.includes(one)) ? text : undefined;
  // pandas makes an id of 7 into 7.0.
  return typeof value === 'string' ? value : text.replace(/(\.0+)?(E0)?$/, '');
}

function conformNumber(text: string, isWhole: boolean): Json | undefined {
  if (numberFrom(text) === undefined) return undefined;
  const number = new Decimal(text.trim());
  if (!number.isFinite() || Math.abs(number.e) > MAX_EXPONENT) return undefined;
  return isWhole && !number.isInteger() ? undefined : numberFrom(number.toFixed());
}

/** A time with no zone is taken as UTC. */
function conformMoment(text: string, type: string): string | undefined {
  const [, day, minute = '00:00', second = ':00', zone] = MOMENT.exec(text) ?? [];
  const local = `${day}T${minute}${second}`;
  if (!day || Number.isNaN(instantOf(local))) return undefined;
  if (!new Date(instantOf(day)).toISOString().startsWith(day)) return undefined;
  if (type === 'Date') return instantOf(local) === instantOf(day) ? day : undefined;
  if (type === 'DateTimeOffset') return local + (zone ?? 'Z');
  return zone ? new Date(local + zone).toISOString().replace(/(\.000)?Z$/, '') : local;
}

function instantOf(moment: string): number {
  return Date.parse(/T[\d:.]+$/.test(moment) ? `${moment}Z` : moment);
}

function v2Time(time: string): string {
  return time.replace(TIME, 'PT$1H$2M$3S');
}

function expected({ type, isDay, choices }: Member): string {
  if (choices) return `one of ${choices.names.join(', ')}`;
  if (NUMBER_TYPES.has(type)) return /Int|Byte/.test(type) ? 'a whole number' : 'a number';
  if (isDay || type === 'Date') return 'a date such as 2026-01-31';
  if (type.startsWith('Date')) return 'a time such as 2026-01-31T08:15:00Z';
  if (type.startsWith('Time')) return 'a time of day such as 08:15:00';
  return { Guid: 'a UUID', Boolean: 'true or false' }[type] ?? 'text';
}
