// Turns what a service sends into plain records: exact numbers, ISO dates, and no annotations.

import { isJsonObject, type Json, type JsonObject, rawNumber } from '@bx/contract';
import { incompleteList } from '../paging/list-check.js';
import type { Member, Shape } from './metadata/model.js';

const V2_DATE = /^\/Date\((-?\d+)([-+]\d+)?\)\/$/;
const V2_TIME = /^PT(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(\.\d+)?S)?$/;
const NUMERAL = /^\s*(?:\+|(-))?0*(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)\s*$/;
const ANNOTATION = /@|^__metadata$|^#/;

export const NUMBER_TYPES = new Set(
  'Byte SByte Int16 Int32 Int64 Decimal Double Single'.split(' '),
);

export function decodeRecord(record: Json, shape: Shape): Json {
  if (!isJsonObject(record)) return record;
  const decoded: JsonObject = {};
  for (const name in record) {
    const value = record[name] ?? null;
    const member = shape.members.get(name) ?? shape.derived.get(name);
    if (member) {
      if (!member.link || !isDeferred(value)) decoded[name] = decodeValue(value, member);
    } else if (!ANNOTATION.test(name)) {
      if (name !== '__proto__' && !isDeferred(value)) decoded[name] = value;
    } else if (/.@(odata\.)?nextLink$/.test(name)) {
      throw cutShort(name.replace(/@.*/, ''));
    } else if (/.@(odata\.)?count$/.test(name)) {
      decoded[name] = typeof value === 'string' ? (numberFrom(value) ?? value) : value;
    }
  }
  return decoded;
}

export function decodeValue(value: Json, member: Member): Json {
  if (typeof value === 'string') return decodeText(value, member);
  if (Array.isArray(value)) return value.map((item) => decodeValue(item, member));
  if (!isJsonObject(value)) return value;
  if (member.isList && Array.isArray(value.results)) {
    if (value.__next) throw cutShort(member.name);
    return decodeValue(value.results, member);
  }
  return member.shape ? decodeRecord(value, member.shape) : value;
}

/** The number that a text spells, with all its digits. */
export function numberFrom(text: string): Json | undefined {
  const number = Number(text);
  if (Number.isFinite(number) && String(number) === text) return number;
  const [, sign = '', digits] = NUMERAL.exec(text) ?? [];
  return digits === undefined ? undefined : rawNumber(sign + digits);
}

export function etagIn(record: Json): string | undefined {
  if (!isJsonObject(record)) return undefined;
  const { __metadata: about } = record;
  const etag = record['@odata.etag'] ?? record['@etag'] ?? (isJsonObject(about) && about.etag);
  return typeof etag === 'string' ? etag : undefined;
}

function decodeText(text: string, { type, isDay }: Member): Json {
  if (type === 'String') return text;
  // INF and NaN have no other form in JSON.
  if (NUMBER_TYPES.has(type)) return numberFrom(text) ?? (text.trim() ? text : null);
  if (type === 'Time') return timeOfDay(text);
  const [, ticks, minutes = 0] = (type.startsWith('DateTime') && V2_DATE.exec(text)) || [];
  if (ticks === undefined) return isDay ? text.slice(0, 10) : text;
  const iso = new Date(Number(ticks) - Number(minutes) * 60_000).toISOString().replace('.000', '');
  return isDay ? iso.slice(0, 10) : type === 'DateTime' ? iso.slice(0, -1) : iso;
}

function timeOfDay(text: string): string {
  const [isTime, hours, minutes, seconds, fraction = ''] = V2_TIME.exec(text) ?? [];
  const parts = [hours, minutes, seconds].map((part = '') => part.padStart(2, '0'));
  return isTime ? parts.join(':') + fraction : text;
}

function isDeferred(value: Json): boolean {
  return isJsonObject(value) && '__deferred' in value;
}

function cutShort(name: string): Error {
  return incompleteList(
    `the system sent only the first ${name} of a record. Read them with their own list, and join in code`,
  );
}
