import { type Json, parseJson, type ScriptCell } from '@bx/contract';
import { type Token, tokensOf } from './tokens.js';

/** A number, a plain string, a truth value or a list of those, as it stands in code. */
export interface Literal {
  value: Json;
  start: number;
  end: number;
  /** What the code calls it, as in `days = 90`, `days=90`, `days: 90` or `"days": 90`. */
  name?: string;
}

const WORDS = new Map<string, Json>([
  ['True', true],
  ['true', true],
  ['False', false],
  ['false', false],
]);
const ENDS_A_VALUE = /^[,;)\]}\n]$/;

export function literalsIn(cell: ScriptCell): Literal[] {
  const tokens = tokensOf(cell);
  return tokens.flatMap(({ start }, index) => {
    const [before, found] = [tokens[index - 1], readAt(tokens, index)];
    if (!found) return [];
    const after = tokens[found.next];
    const isKey = after?.text === ':' && /^[{,\n]$/.test(before?.text ?? '');
    if (isKey) return [];

    const isWhole = !after || ENDS_A_VALUE.test(after.text);
    const name = isWhole ? nameBefore(tokens, index) : undefined;
    return { value: found.value, start, end: tokens[found.next - 1]?.end ?? start, name };
  });
}

function nameBefore(tokens: Token[], index: number): string | undefined {
  const [annotated, colon, name, mark] = [4, 3, 2, 1].map((back) => tokens[index - back]);
  if (mark?.text === ':') return name?.kind === 'string' ? name.text.slice(1, -1) : name?.text;
  if (mark?.text !== '=' || name?.kind !== 'word') return undefined;
  const isType =
    colon?.text === ':' && /^(int|float|str|bool|list|number|string|boolean)$/.test(name.text);
  return isType ? annotated?.text : name.text;
}

function readAt(tokens: Token[], index: number): { value: Json; next: number } | undefined {
  const [token, following] = [tokens[index], tokens[index + 1]];
  // After a value, a minus subtracts and a bracket indexes.
  const before = tokens[index - 1];
  const followsValue =
    !!before &&
    (before.kind === 'mark'
      ? /^[)\]]$/.test(before.text)
      : before.text !== 'in' && before.text !== 'of');

  if (token?.text === '[') return followsValue ? undefined : readList(tokens, index + 1);
  const isNegative = token?.text === '-' && following?.kind === 'number' && !followsValue;
  const value = isNegative ? numberOf(`-${following.text}`) : token && scalarOf(token);
  return value === undefined ? undefined : { value, next: index + (isNegative ? 2 : 1) };
}

function readList(tokens: Token[], first: number): { value: Json; next: number } | undefined {
  const value: Json[] = [];
  for (let index = first; index < tokens.length;) {
    const text = tokens[index]?.text;
    if (text === ']') return { value, next: index + 1 };
    if (text === '[') return undefined;
    const item = text === ',' || text === '\n' ? undefined : readAt(tokens, index);
    if (!item && text !== ',' && text !== '\n') return undefined;
    if (item) value.push(item.value);
    index = item?.next ?? index + 1;
  }
  return undefined;
}

function scalarOf({ kind, text }: Token): Json | undefined {
  if (kind === 'number') return numberOf(text);
  if (kind === 'word') return WORDS.get(text);
  const isPlain = kind === 'string' && /^("[^"\\]*"|'[^'\\]*')$/.test(text);
  return isPlain ? text.slice(1, -1) : undefined;
}

function numberOf(text: string): Json | undefined {
  const json = text.replace(/_|n$/g, '').replace(/^(-?)\./, '$10.');
  return /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(json) ? parseJson(json) : undefined;
}
