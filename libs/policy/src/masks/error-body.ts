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
  const isAbout = (text: Json): boolean =>
    typeof text === 'string' && rules.mayBeNamedIn(text) && mentionsField(rules, [], text);
  if (!rules.hasFields || !leavesOf(body).some(({ leaf }) => isAbout(leaf))) return body;

  const isKept = (found: string): boolean =>
    /^\d\d?$/.test(found) || isToken(found) || holdsStars(found) || isAbout(found);
  return mapLeaves(body, (leaf) =>
    typeof leaf === 'string' && /[\s，：]/.test(leaf)
      ? leaf.replace(QUOTED_VALUE, (found) => (isKept(found) ? found : inText(REDACTED)))
      : leaf,
  );
}
