import { BxError } from './errors.js';
import { isRecord } from './wire.js';

const MAX_VARIABLES = 60;
const MAX_KEYS = 12;
const MAX_LINE_CHARS = 200;

type Callable = (...args: unknown[]) => unknown;

let builtIns = new Map<string, unknown>();

export function noteBuiltIns(): void {
  builtIns = new Map(globals());
}

/** Runs no getter. */
function globals(): [name: string, value: unknown][] {
  const descriptors = Object.entries(Object.getOwnPropertyDescriptors(globalThis));
  return descriptors.map(([name, { value }]) => [name, value]);
}

function isOwn([name, value]: [string, unknown]): boolean {
  return !builtIns.has(name) || !Object.is(builtIns.get(name), value);
}

/** A function of the session's, by its name in either language's spelling. */
export function findFunction(name: string): Callable {
  const isFunction = (one: [string, unknown]): boolean =>
    typeof one[1] === 'function' && isOwn(one);
  const exact: unknown = Object.getOwnPropertyDescriptor(globalThis, name)?.value;
  if (isFunction([name, exact])) return exact as Callable;

  const all = globals().filter(isFunction);
  const spelling = (text: string): string => text.replaceAll('_', '').toLowerCase();
  const [found, ...others] = all.filter(([other]) => spelling(other) === spelling(name));
  if (found && others.length === 0) return found[1] as Callable;

  const names = all.map(([other]) => other).sort();
  const listed = names.slice(0, MAX_VARIABLES).join(', ') + (names[MAX_VARIABLES] ? ', …' : '');
  const known = listed ? `It has: ${listed}.` : 'Define it in a JavaScript cell first.';
  throw new BxError('not_found', `JavaScript has no function ${name.slice(0, 100)}. ${known}`);
}

/** The session's own variables, each with its type and shape, and never its value. */
export function describeVariables(): string {
  const own = globals().filter(isOwn);
  const lines = own
    .slice(0, MAX_VARIABLES)
    .map(([name, value]) => `${name}: ${shapeOf(value)}`.slice(0, MAX_LINE_CHARS));
  if (own.length > MAX_VARIABLES) lines.push(`… and ${own.length - MAX_VARIABLES} more`);
  return lines.join('\n');
}

function shapeOf(value: unknown): string {
  try {
    if (typeof value === 'function') return signatureOf(Function.prototype.toString.call(value));
    if (typeof value !== 'object' || value === null) return value === null ? 'null' : typeof value;
    if (value instanceof Map || value instanceof Set) {
      return `${value.constructor.name}(${value.size})`;
    }
    if (Array.isArray(value)) {
      const [first] = value as unknown[];
      const keys = isRecord(first) ? Object.keys(first).slice(0, MAX_KEYS).join(', ') : '';
      return `Array(${value.length})${keys && ` of { ${keys} }`}`;
    }
    return `${value.constructor?.name ?? 'Object'} with ${Object.keys(value).length} keys`;
  } catch {
    return typeof value;
  }
}

function signatureOf(source: string): string {
  if (source.startsWith('class')) return 'class';
  const [, listed, single] = /^[^(=]*\(([^)]*)\)|(\S+)\s*=>/.exec(source) ?? [];
  const parameters = (listed ?? single ?? '').replace(/\s+/g, ' ').trim();
  return `${source.startsWith('async') ? 'async ' : ''}function(${parameters})`;
}
