import type { MaskRule, MaskRules } from '../mask-rules.js';
import { hasMoney } from '../repeats/numbers.js';
import { FIGURE, ruleAtEnd } from './figures.js';
import type { Part } from './part.js';

const FIGURES = new RegExp(String.raw`(?<![A-Za-z\d*])${FIGURE}`, 'gu');
const VERBS = 'is|was|were|of|has|been|now|set|changed|updated|raised|increased|reduced|from|to';
const LINK = new RegExp(String.raw`(?:\s(?:${VERBS})){0,5}[\s'"(为是从由-]{0,4}$`, 'i');
const ONWARD = /^['"]?\s*(?:\p{Lu}{3}\s|\p{Sc}\s)?(?:to|-+>|→|改为|调整为)\s*['"]?$/u;
const CHANGE = /\b(?:changed|updated|raised|increased|reduced|set)\b/i;
const IS = /\b(?:is|was|now)\b|[为是]/i;
const YEAR_OR_DATE = /^(?:19|20)\d\d(?:[-/]\d\d?){0,2}$|^\d\d?[-/.]\d\d?[-/.]\d{2,4}$/;
const MAX_LEAD_CHARS = 80;

/** A figure that a sentence gives as a field's value: "the amount was changed from 400 to 500". */
export function readStatements(text: string, rules: MaskRules): Part[] {
  const parts: Part[] = [];
  let position = 0;
  let previous: MaskRule | undefined;
  for (const { 0: figure, index: start } of text.matchAll(FIGURES)) {
    const lead = text.slice(Math.max(position, start - MAX_LEAD_CHARS), start);
    const end = (position = start + figure.length);
    const rule: MaskRule | undefined =
      previous && ONWARD.test(lead)
        ? previous
        : statedIn(rules, lead, figure, text.slice(end, end + 4));
    if (rule) parts.push({ start, end, rule });
    previous = rule;
  }
  return parts;
}

/** A small bare number is more often a count, as in "an amount of 3 boxes". */
function statedIn(
  rules: MaskRules,
  lead: string,
  figure: string,
  after: string,
): MaskRule | undefined {
  if (!rules.mayBeNamedIn(lead)) return undefined;
  const { 0: link = '', index } = LINK.exec(lead) ?? { index: lead.length };
  const isLong = /(?:\d\D?){3}/.test(figure) && !YEAR_OR_DATE.test(figure);
  const isStated = CHANGE.test(link) || (IS.test(link) && /^(?:[.,;!]\s|[.!。，]?$)/.test(after));
  if (!isLong && !isStated && !hasMoney(figure + after)) return undefined;
  const words = /[\p{L}\p{N}_ ]*$/u.exec(lead.slice(0, index))?.[0] ?? '';
  return ruleAtEnd(rules, words);
}
