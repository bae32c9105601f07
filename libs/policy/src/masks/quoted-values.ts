import type { Json } from '@bx/contract';
import { leavesOf, mapLeaves } from '../leaves.js';
import { isToken } from '../tokens/tokenizer.js';
import { mentionsField } from './arguments/expressions.js';
import { valueKeyOf } from './labels.js';
import type { MaskRules } from './mask-rules.js';
import { holdsStars, inText, REDACTED } from './stars.js';
import { FIGURE } from './text/figures.js';

const QUOTED_VALUE = new RegExp(
  String.raw`(?<![\w*])(?:${FIGURE})|(?<=(?<!\w)['"])[^'"\s][^'"]{0,100}(?=['"](?!\w))`,
  'gu',
);

/**
 * An error about a masked field often quotes its value in a sentence alone: "Duplicate entry 'DE89'
 * for key 'iban'". So the sentences of such an error lose their figures and quotations,
 * and its numbers under keys such as `current` or `actual` are masked.
 */
export function withoutQuotedValues(rules: MaskRules, body: Json): Json {
  const isAboutField = leavesOf(body).some(
    ({ leaf }) =>
      typeof leaf === 'string' && (speaksOfField(rules, leaf) || quotesRow(rules, leaf)),
  );
  if (!isAboutField) return body;
  return mapLeaves(body, (leaf, path) => {
    if (typeof leaf === 'string') return withoutFigures(rules, leaf);
    const isValue = leaf !== null && typeof leaf !== 'boolean' && valueKeyOf(path.at(-1) ?? '');
    return isValue ? REDACTED : leaf;
  });
}

/** Postgres lists a refused row's values without their names, and systems pass that on. */
function quotesRow(rules: MaskRules, text: string): boolean {
  return rules.hasFields && /failing row contains/i.test(text);
}

/** For a sentence that is about a masked field. A single word, such as a code, is no sentence. */
export function withoutFigures(rules: MaskRules, text: string): string {
  const isKept = (found: string): boolean =>
    /^\d\d?$/.test(found) || isToken(found) || holdsStars(found) || speaksOfField(rules, found);
  if (!/[\s，：]/.test(text)) return text;
  return text.replace(QUOTED_VALUE, (found) => (isKept(found) ? found : inText(REDACTED)));
}

function speaksOfField(rules: MaskRules, text: string): boolean {
  return rules.hasFields && rules.mayBeNamedIn(text) && mentionsField(rules, [], text);
}
