import { isDescriptor, labelKeyOf, ruleForPhrase, valueKeyOf } from '../labels.js';
import type { MaskRule, MaskRules } from '../mask-rules.js';
import { type Part, UNCLEAR } from './part.js';

const TAG = /<(\/?)(?:[\w.-]+:)?([\p{L}_][\p{L}\p{N}_.-]*)(\s[^<>]*?)?(\/?)>/gu;
const ATTRIBUTE = /(?<=\s)([\w:.-]+)\s*=\s*(["'])(.*?)\2/dgs;
const NAMES_NO_FIELD = /^(href|src|alt|style|placeholder|xmlns.*)$/i;
/** "The element <amount> is missing." */
const REST_OF_SENTENCE = /^ \D*$/;
const MAX_PATH_KEYS = 4;

interface Tag {
  name: string;
  start: number;
  end: number;
  kind: 'opening' | 'closing' | 'empty';
  attributes: { name: string; value: string; start: number; end: number }[];
}

/**
 * XML and HTML. An element is masked by its name, or by an attribute such as `name="amount"`. A name
 * that stands as text, as in a table's heading, does not say where its values are.
 */
export function readMarkup(text: string, rules: MaskRules): Part[] | typeof UNCLEAR {
  const tags = tagsIn(text);
  const parts: Part[] = [];
  const path: string[] = [];
  let label: MaskRule | undefined;

  for (let at = 0, tag; (tag = tags[at]); at++) {
    const isSpokenOf =
      tags.length === 1 && !tag.attributes[0] && REST_OF_SENTENCE.test(text.slice(tag.end));
    const rule = tag.kind === 'closing' || isSpokenOf ? undefined : ruleOf(rules, tag, path);
    if (rule) {
      const closing = tag.kind === 'opening' ? closingOf(tags, at) : undefined;
      const values = tag.attributes.filter(
        ({ name, value }) => isValueAttribute(name) && !ruleForPhrase(rules, value),
      );
      const isMereName = !closing && !values.some(({ name }) => valueKeyOf(name));
      if (isMereName && (tag.kind === 'opening' || !rules.ruleAt([tag.name]))) return UNCLEAR;
      let position = tag.start;
      for (const { start, end } of values) {
        parts.push({ start: position, end: start, isSyntax: true }, { start, end, rule });
        position = end;
      }
      parts.push({ start: position, end: tag.end, isSyntax: true });
      if (closing) parts.push({ start: tag.end, end: tags[closing]?.start ?? text.length, rule });
      tag = tags[(at = closing ?? at)] ?? tag;
    } else if (tag.kind === 'opening') path.push(tag.name);
    else if (tag.kind === 'closing') path.length = Math.max(0, path.lastIndexOf(tag.name));

    const content = text.slice(tag.end, tags[at + 1]?.start);
    const words = content.replace(/&nbsp;|<!\[CDATA\[|\]\]>/g, ' ').trim();
    if (words === '') continue;
    if (label) parts.push({ start: tag.end, end: tag.end + content.length, rule: label });
    label = !label && !/[:：]./.test(words) ? ruleForPhrase(rules, words) : undefined;
    // `<b>Amount:</b> 5`
    if (label && (!/[:：]$/.test(words) || path.includes('th'))) return UNCLEAR;
  }
  return parts;
}

function tagsIn(text: string): Tag[] {
  return [...text.matchAll(TAG)].map(({ 0: tag, 1: closes, 2: name = '', 4: isEmpty, index }) => ({
    name,
    start: index,
    end: index + tag.length,
    kind: closes ? 'closing' : isEmpty ? 'empty' : 'opening',
    attributes: [...tag.matchAll(ATTRIBUTE)].map(({ 1: key = '', 3: value = '', indices }) => {
      const [start, end] = indices?.[3] ?? [0, 0];
      return { name: key, value, start: index + start, end: index + end };
    }),
  }));
}

function ruleOf(rules: MaskRules, { name, attributes }: Tag, path: string[]): MaskRule | undefined {
  const named = attributes
    .filter((one) => rules.mayBeNamedIn(one.value) && !NAMES_NO_FIELD.test(one.name))
    .map(({ value }) => ruleForPhrase(rules, value));
  return rules.ruleAt([...path.slice(-MAX_PATH_KEYS), name]) ?? named.find((rule) => rule);
}

function isValueAttribute(name: string): boolean {
  const isAside = isDescriptor(name) || /^(xmlns|style$|class$|ccy$)|(^|:)(nil|null)$/i.test(name);
  return !isAside && !labelKeyOf(name.replace(/.*:/, ''));
}

function closingOf(tags: Tag[], opening: number): number | undefined {
  let depth = 0;
  for (let at = opening, tag; (tag = tags[at]); at++) {
    if (tag.name !== tags[opening]?.name || tag.kind === 'empty') continue;
    depth += tag.kind === 'opening' ? 1 : -1;
    if (depth === 0) return at;
  }
  return undefined;
}
