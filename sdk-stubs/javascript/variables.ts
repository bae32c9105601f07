import { isRecord } from './wire.js';

const MAX_VARIABLES = 60;
const MAX_KEYS = 12;
const MAX_LINE_CHARS = 200;

let builtIns = new Set<string>();

export function noteBuiltIns(): void {
  builtIns = new Set(Object.getOwnPropertyNames(globalThis));
}

/** The session's own variables, each with its type and shape, and never its value. */
export function describeVariables(): string {
  const own = Object.entries(Object.getOwnPropertyDescriptors(globalThis)).filter(
    ([name]) => !builtIns.has(name),
  );
  const lines = own
    .slice(0, MAX_VARIABLES)
    .map(([name, { value }]) => `${name}: ${shapeOf(value)}`.slice(0, MAX_LINE_CHARS));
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
