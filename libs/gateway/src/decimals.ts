import { isJsonObject, isRawNumber, type Json, parseJson } from '@bx/contract';
import type { Operation } from '@bx/plugin';

const NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([-+]?\d{1,3}))?$/;

/** The declared fields as a tree, so that a row is walked only where it has one. */
interface Declared {
  isDecimal: boolean;
  children: Map<string, Declared>;
}

const trees = new WeakMap<string[], Declared>();

/**
 * Writes each declared decimal of a result or row as `12.50E0`. That is still a JSON number, and
 * tells the Python SDK to read it as a Decimal.
 */
export function markDecimals(value: Json, operation: Pick<Operation, 'returns'>): Json {
  const { decimals } = operation.returns;
  if (!decimals?.length) return value;
  let tree = trees.get(decimals);
  if (!tree) trees.set(decimals, (tree = treeOf(decimals)));
  return mark(value, tree);
}

function treeOf(paths: string[]): Declared {
  const root: Declared = { isDecimal: false, children: new Map() };
  for (const path of paths) {
    let node = root;
    for (const key of path ? path.split('.') : []) {
      const child = node.children.get(key) ?? { isDecimal: false, children: new Map() };
      node.children.set(key, child);
      node = child;
    }
    node.isDecimal = true;
  }
  return root;
}

function mark(value: Json, declared: Declared): Json {
  if (Array.isArray(value)) return value.map((item) => mark(item, declared));
  if (!isJsonObject(value)) return declared.isDecimal ? marked(value) : value;

  const copy = { ...value };
  for (const [key, child] of declared.children) {
    if (Object.hasOwn(copy, key)) copy[key] = mark(copy[key] ?? null, child);
  }
  return copy;
}

/** Some systems send a decimal as text. Anything that is no number, such as a mask, stays. */
function marked(value: Exclude<Json, Json[]>): Json {
  const text = isRawNumber(value) ? value.rawJSON : typeof value === 'number' ? `${value}` : value;
  const match = typeof text === 'string' && NUMBER.exec(text);
  if (!match) return value;
  const [written, sign, whole = '', fraction = '', exponent] = match;
  const plain = exponent ? sign + shifted(whole, fraction, Number(exponent)) : written;
  return parseJson(`${plain}E0`);
}

function shifted(whole: string, fraction: string, places: number): string {
  const point = whole.length + places;
  const digits = '0'.repeat(Math.max(0, 1 - point)) + (whole + fraction).padEnd(point, '0');
  const at = Math.max(1, point);
  return `${digits.slice(0, at)}.${digits.slice(at)}`.replace(/^0+(?=\d)|\.$/g, '');
}
