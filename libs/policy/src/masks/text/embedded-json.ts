import { jsonIn } from '../json-text.js';
import type { MaskRules } from '../mask-rules.js';
import type { Part } from './part.js';

const OPENING = /\{\s*"|\[\s*[[{"]/g;
const BRACKET_OR_STRING = /[[\]{}()]|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'/g;
const KEY = /[\p{L}\p{N}_]+(?=["']?\s*[:=]\s*$)/u;
const MAX_KEY_CHARS = 60;

/** JSON amid other text: in a sentence, a code fence, or on each line. */
export function readEmbeddedJson(text: string, rules: MaskRules): Part[] {
  const parts: Part[] = [];
  const opening = new RegExp(OPENING);
  for (let match; (match = opening.exec(text));) {
    const [start, end] = [match.index, endOfBrackets(text, match.index)];
    const source = text.slice(start, end);
    // The value of `amount: {…}` belongs to its name.
    const [key = ''] = KEY.exec(text.slice(Math.max(0, start - MAX_KEY_CHARS), start)) ?? [];
    const isValue = rules.mayBeNamedIn(key) && !!rules.ruleAt([key]);
    const json = isValue || !rules.mayBeNamedIn(source) ? undefined : jsonIn(source);
    if (json !== undefined) parts.push({ start, end, json });
    opening.lastIndex = end;
  }
  return parts;
}

/** Where the bracket at `start` is closed, or else the end of the text. */
export function endOfBrackets(text: string, start: number): number {
  const next = new RegExp(BRACKET_OR_STRING);
  next.lastIndex = start;
  let depth = 0;
  for (let match; (match = next.exec(text));) {
    if ('[{('.includes(match[0])) depth++;
    else if (']})'.includes(match[0]) && --depth === 0) return next.lastIndex;
  }
  return text.length;
}
