import { isJsonObject, isRawNumber, type Json, parseJson, rawNumber } from '@bx/contract';
import type { Operation } from '@bx/plugin';

const NUMBER = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([-+]?\d{1,3}))?$/;
const INTEGER = /^-?(0|[1-9]\d*)$/;

type Returns = Operation['returns'];

/** The declared fields as a tree, so that a row is walked only where it has one. */
interface Declared {
  kind?: 'decimals' | 'numerals';
  children: Map<string, Declared>;
}

const trees = new WeakMap<Returns, Declared>();

/**
 * Writes each declared decimal of a result or row as `12.50E0`. That is still a JSON number, and
 * tells the Python SDK to read it as a Decimal. Other declared numbers change only if they are text.
 */
export function markDecimals(value: Json, { returns }: Pick<Operation, 'returns'>): Json {
  if (!returns.decimals?.length && !returns.numerals?.length) return value;
  let tree = trees.get(returns);
  if (!tree) trees.set(returns, (tree = treeOf(returns)));
  return mark(value, tree);
}

function treeOf(returns: Returns): Declared {
  const root: Declared = { children: new Map() };
  for (const kind of ['numerals', 'decimals'] as const) {
    for (const path of returns[kind] ?? []) {
      let node = root;
      for (const key of path ? path.split('.') : []) {
        const child = node.children.get(key) ?? { children: new Map() };
        node.children.set(key, child);
        node = child;
      }
      node.kind = kind;
    }
  }
  return root;
}

function mark(value: Json, declared: Declared): Json {
  const { kind, children } = declared;
  if (Array.isArray(value)) return value.map((item) => mark(item, declared));
  if (!isJsonObject(value)) {
    if (kind === 'decimals') return marked(value);
    if (!kind || typeof value !== 'string') return value;
    return INTEGER.test(value) ? parseJson(value) : marked(value);
  }

  // Most rows have nothing to change, and are not copied.
  let copy = value;
  for (const [key, child] of children) {
    const field = Object.hasOwn(value, key) ? (value[key] ?? null) : null;
    const exact = mark(field, child);
    if (exact === field) continue;
    if (copy === value) copy = { ...value };
    copy[key] = exact;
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
  return rawNumber(`${plain}E0`);
}

function shifted(whole: string, fraction: string, places: number): string {
  const point = whole.length + places;
  const digits = '0'.repeat(Math.max(0, 1 - point)) + (whole + fraction).padEnd(point, '0');
  const at = Math.max(1, point);
  return `${digits.slice(0, at)}.${digits.slice(at)}`.replace(/^0+(?=\d)|\.$/g, '');
}
