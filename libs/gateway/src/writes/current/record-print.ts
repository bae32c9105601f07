import { createHmac, hash } from 'node:crypto';
import { isJsonObject, type Json, scalarText } from '@bx/contract';
import { matchKey, type RecordPrint } from '@bx/journal';
import { mapLeaves } from '@bx/policy';
import type { Call } from '../../call.js';

/** The field that says whether there is a record at all. */
export const EXISTS = '';

const DECIMAL = /^(-?(?:0|[1-9]\d*))(?:\.(\d*?)0*)?(?:E0)?$/;
export const ENVELOPE = /^(d|data|result|value|payload)$/;
const HASH_CHARS = 16;

/** Each scalar under its dotted path, with its place in any lists, and each list's length. */
export function fieldsOf(record: Json): Map<string, [place: string, value: Json][]> {
  const fields = new Map<string, [string, Json][]>([[EXISTS, [['', record !== null]]]]);
  const add = (path: string, place: string, value: Json): void => {
    const values = fields.get(path) ?? [];
    fields.set(path, values);
    values.push([place, value]);
  };
  const visit = (value: Json, path: string, place: string): void => {
    if (Array.isArray(value)) {
      add(`${path}[]`, place, value.length);
      value.forEach((item, index) => visit(item, `${path}[].`, `${place}/${index}`));
    } else if (isJsonObject(value)) {
      const prefix = path === '' || path.endsWith('.') ? path : `${path}.`;
      for (const [key, item] of Object.entries(value)) visit(item, prefix + key, place);
    } else add(path || '.', place, value);
  };
  if (record !== null) visit(withoutEnvelope(record), '', '');
  return fields;
}

export function printOf(call: Call, record: Json): RecordPrint {
  const key = keyOf(call).toString('hex');
  const fields = [...fieldsOf(record)].map(([path, values]) => {
    const text = JSON.stringify(values.map(([place, value]) => [place, plainText(value)]));
    return [path, hash('sha256', key + text, 'base64url').slice(0, HASH_CHARS)] as const;
  });
  return { format: 1, fields: Object.fromEntries(fields) };
}

/** The hash of a whole record that change sets had before they had prints. */
export function versionOf(call: Call, record: Json): string {
  return createHmac('sha256', keyOf(call)).update(matchKey('', record)).digest('hex');
}

/** Systems and SDKs write one amount as 12.5, 12.50 and "12.50". */
export function plainText(value: Json): string | null {
  if (value === null) return null;
  const text = scalarText(value);
  const [, whole, fraction] = DECIMAL.exec(text) ?? [];
  return whole === undefined ? text : whole + (fraction ? `.${fraction}` : '');
}

export function isSameValue(one: Json, other: Json): boolean {
  const hashOf = (value: Json): string => matchKey('', mapLeaves(value, plainText));
  return one === other || hashOf(one) === hashOf(other);
}

/** OData v2 and many others wrap a record in an object that has nothing else. */
export function withoutEnvelope(record: Json): Json {
  const [only, another] = isJsonObject(record) ? Object.entries(record) : [];
  return only && !another && ENVELOPE.test(only[0]) && isJsonObject(only[1]) ? only[1] : record;
}

function keyOf({ keyring, identity }: Call): Buffer {
  return keyring.pinnedTo(identity.keyringId).derive(identity.tenant, 'record version 1');
}
