import type { Json } from '@bx/contract';
import { leavesOf, mapLeaves } from '../leaves.js';
import { isToken } from '../tokens/tokenizer.js';
import { mentionsField } from './arguments/expressions.js';
import type { MaskRules } from './mask-rules.js';
import { holdsStars, inText, REDACTED } from './stars.js';
import { FIGURE } from './text/figures.js';

const QUOTED_VALUE = new RegExp(
  String.raw`(?<![\w*])(?:${FIGURE})|(?<=(?<!\w)['"])[^'"\s][^'"]{0,100}(?=['"](?!\w))`,
  'gu',
);

/**
 * An error about a masked field often quotes its value in a sentence alone: "Duplicate entry 'DE89'
 * for key 'iban'". So the sentences of such an error lose their figures and quotations.
 */
export function withoutQuotedValues(rules: MaskRules, body: Json): Json {
  const isAboutField = leavesOf(body).some(
    ({ leaf }) => typeof leaf === 'string' && speaksOfField(rules, leaf),
  );
  if (!isAboutField) return body;
  return mapLeaves(body, (leaf) => (typeof leaf === 'string' ? withoutFigures(rules, leaf) : leaf));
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
