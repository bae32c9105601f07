// Values as Node prints them, which is what models have read most of.

import { Decimal } from 'decimal.js';
import { INSPECT } from '../../../sdk-stubs/javascript/operations.js';

const MAX_DEPTH = 6;
const MAX_ITEMS = 100;
const MAX_OBJECTS = 20_000;
const LINE_WIDTH = 100;

interface Walk {
  ancestors: object[];
  objectsLeft: number;
}

export function inspect(value: unknown): string {
  return show(value, { ancestors: [], objectsLeft: MAX_OBJECTS });
}

export function describeError({ name, message }: Error): string {
  return message ? `${name}: ${message}` : name;
}

function show(value: unknown, walk: Walk): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (Object.is(value, -0)) return '-0';
  if (Object(value) !== value) return String(value);

  const object = value as object;
  const whole = showWhole(object);
  if (whole !== undefined) return whole;
  if (walk.ancestors.includes(object)) return '[Circular]';
  if (walk.ancestors.length > MAX_DEPTH || walk.objectsLeft-- <= 0) return `[${classOf(object)}]`;

  walk.ancestors.push(object);
  const text = showParts(object, walk);
  walk.ancestors.pop();
  return text;
}

/** Nothing for a value that has parts to show. */
function showWhole(value: object): string | undefined {
  if (value instanceof Decimal || value instanceof RegExp) return value.toString();
  if (value instanceof Date) return value.toJSON() ?? 'Invalid Date';
  if (value instanceof Promise) return 'Promise { <await it to see its value> }';

  const custom = (value as { [INSPECT]?: () => string })[INSPECT];
  if (typeof custom === 'function') return String(custom.call(value));
  if (typeof value !== 'function') return undefined;
  const name = value.name || '(anonymous)';
  const isClass = Function.prototype.toString.call(value).startsWith('class');
  return isClass ? `[class ${name}]` : `[Function: ${name}]`;
}

function showParts(value: object, walk: Walk): string {
  const name = classOf(value);
  const item = (one: unknown): string => show(one, walk);

  if (Array.isArray(value)) return layOut('[', firstOf(value, value.length, item), ']');
  if (value instanceof Set) {
    return layOut(`${name}(${value.size}) {`, firstOf(value, value.size, item), '}');
  }
  if (value instanceof Map) {
    const pairs = firstOf(value, value.size, (pair: unknown[]) => pair.map(item).join(' => '));
    return layOut(`${name}(${value.size}) {`, pairs, '}');
  }
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) {
    const list = value as Uint8Array;
    return layOut(`${name}(${list.length}) [`, firstOf(list, list.length, item), ']');
  }

  const keys = Object.keys(value);
  if (value instanceof Error && value.cause && !keys.includes('cause')) keys.push('cause');
  const members = firstOf(keys, keys.length, (key) => showMember(value, key, walk), Infinity);
  if (!(value instanceof Error)) return layOut(name === 'Object' ? '{' : `${name} {`, members, '}');
  return keys.length > 0 ? layOut(`${describeError(value)} {`, members, '}') : describeError(value);
}

function showMember(owner: object, key: string, walk: Walk): string {
  const label = /^[\p{L}_$][\p{L}\d_$]*$/u.test(key) ? key : quote(key);
  const descriptor = Object.getOwnPropertyDescriptor(owner, key) ?? {};
  return `${label}: ${'get' in descriptor ? '[Getter]' : show(descriptor.value, walk)}`;
}

function firstOf<T>(
  items: Iterable<T>,
  size: number,
  showOne: (item: T) => string,
  limit = MAX_ITEMS,
): string[] {
  const shown: string[] = [];
  for (const item of items) {
    if (shown.length === limit) return [...shown, `... ${size - limit} more items`];
    shown.push(showOne(item));
  }
  return shown;
}

function layOut(open: string, parts: string[], close: string): string {
  if (parts.length === 0) return open + close;
  const line = `${open} ${parts.join(', ')} ${close}`;
  // A line for each number or word would only spend the reader's tokens.
  const isFlat = parts.every((part) => !/[[{]/.test(part));
  if (isFlat || (line.length <= LINE_WIDTH && !line.includes('\n'))) return line;
  return `${open}\n  ${parts.join(',\n').replaceAll('\n', '\n  ')}\n${close}`;
}

function classOf(value: object): string {
  const prototype = Object.getPrototypeOf(value) as object | null;
  const tag = (value as { [Symbol.toStringTag]?: string })[Symbol.toStringTag];
  return prototype?.constructor?.name || tag || 'Object';
}

function quote(text: string): string {
  const quoted = JSON.stringify(text);
  return text.includes("'") ? quoted : `'${quoted.slice(1, -1).replaceAll('\\"', '"')}'`;
}
