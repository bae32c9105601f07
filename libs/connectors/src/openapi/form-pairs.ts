import { isJsonObject, type Json, scalarText } from '@bx/contract';
import type { Serialization } from './document.js';

const SEPARATORS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|' };

export type Pair = [name: string, text: string];

/** A value as a query or a form carries it, in the style that its description gives. */
export function formPairs(name: string, value: Json, serialization: Serialization = {}): Pair[] {
  const { style = 'form', explode = style === 'form' } = serialization;
  if (style === 'json') return [[name, JSON.stringify(value)]];
  if (style === 'deepObject') return bracketed(name, value);
  if (!explode) return [[name, joined(value, SEPARATORS[style])]];
  if (isJsonObject(value))
    return Object.entries(value).flatMap(([key, item]) => bracketed(key, item));
  return bracketed(name, value);
}

function bracketed(name: string, value: Json): Pair[] {
  if (value === null) return [];
  if (isJsonObject(value)) {
    return Object.entries(value).flatMap(([key, item]) => bracketed(`${name}[${key}]`, item));
  }
  if (!Array.isArray(value)) return [[name, scalarText(value)]];
  return value.flatMap((item, index) =>
    bracketed(isJsonObject(item) ? `${name}[${index}]` : name, item),
  );
}

export function joined(value: Json, separator = ','): string {
  const items = isJsonObject(value) ? Object.entries(value).flat() : [value].flat();
  return items.map(scalarText).join(separator);
}
