// Finds masked fields in filters, sort orders and other text that computes with fields.

import { plainName } from '../../field-names.js';
import { equalitiesIn, isFilter } from '../../tokens/equalities.js';
import { pathOf } from '../labels.js';
import type { MaskRules } from '../mask-rules.js';
import { operatorsAround, withoutOperators } from './operators.js';

const ODATA_TEXT = /(?<=\s(?:eq|ne)\s+)'[^']*'(?=$|[\s)])/g;
const IDENTIFIER = /[\p{L}\p{N}_]+(?:[./-][\p{L}\p{N}_]+)*/gu;
/** `amount > 5`, `('amount', '>', 5)`, `amount desc`, `amount:sum` */
const OPERATOR_AFTER =
  /^['"`\])]?(?:\s*(?:,\s*['"])?[<>=~]|\s*(?:,\s*['"])?!=|(?:[\s:]+|,)(?:[gl][te]|eq|ne|between|asc|desc)\b|\s+(?:i?like\s+['"]|in\s*\()|:(?:sum|avg|min|max|[<>[]))/i;
/** `-amount`, `$amount`, `sum(amount)`, `5 < amount` */
const OPERATOR_BEFORE = /(?:(?:^|,\s*)[-+]|\$|\w\(|\s[<>]=?\s*)$/;
const CONTEXT_CHARS = 20;
const MAX_WORDS_IN_NAME = 4;

/** True of a path such as `filter.netAmount_gte`, unless `maskExcept` frees its field. */
export function namesField(rules: MaskRules, path: string[]): boolean {
  const keys = path.flatMap((key) => key.split('.'));
  const bare = keys.map(withoutOperators).filter((key) => key !== '');
  if (rules.ruleOver(bare)) return true;
  if (rules.isExcepted(bare)) return false;
  // A mask's own name may hold such a word, as `min_salary` does.
  const { field = '' } = rules.ruleOver(keys) ?? {};
  if (plainName(withoutOperators(field)) !== plainName(field)) return true;
  return keys.some((key) => isFieldWithOperators(rules, key));
}

/** True if a text names a masked field anywhere, but in an allowed comparison. */
export function mentionsField(rules: MaskRules, path: string[], text: string): boolean {
  const words = expressionIn(rules, path, text).match(IDENTIFIER) ?? [];
  return (
    [...new Set(words)].some((word) => namesField(rules, pathOf(word))) ||
    runsOf(words).some((run) => isFieldWithOperators(rules, run))
  );
}

/** True if a text names a masked field next to an operator, which prose does not. */
export function computesWithField(rules: MaskRules, path: string[], text: string): boolean {
  const expression = expressionIn(rules, path, text);
  return [...expression.matchAll(IDENTIFIER)].some(({ 0: word, index }) => {
    const before = expression.slice(Math.max(0, index - CONTEXT_CHARS), index);
    const after = expression.slice(index + word.length, index + word.length + CONTEXT_CHARS);
    const isOperand = OPERATOR_BEFORE.test(before) || OPERATOR_AFTER.test(after);
    return isOperand && namesField(rules, pathOf(word));
  });
}

function isFieldWithOperators(rules: MaskRules, key: string): boolean {
  const name = plainName(key);
  return rules.names.some((field) => operatorsAround(name, field) !== undefined);
}

/** The text less its allowed comparisons, and with its escapes undone. */
function expressionIn(rules: MaskRules, path: string[], text: string): string {
  const rest = equalitiesIn(path, text)
    .filter(({ field }) => rules.ruleAt(field)?.kind === 'token')
    .reduceRight(
      (result, { name }) => `${result.slice(0, name[0])}_${result.slice(name[1])}`,
      text,
    );
  // `Kind eq 'phone'` names no field, provided that every quote belongs to such a term.
  const withoutText = rest.replace(ODATA_TEXT, '0');
  const isPlain = isFilter(path) && !/['"]/.test(withoutText) && !rest.includes('\\');
  return (isPlain ? withoutText : rest)
    .replace(/\\u([\da-f]{4})|%([\da-f]{2})/gi, (_escape, long?: string, short?: string) =>
      String.fromCharCode(parseInt(long ?? short ?? '', 16)),
    )
    .normalize('NFKC');
}

/** Each run of words that may be one name, as in `[Bank Account]`. */
function runsOf(words: string[]): string[] {
  return words.flatMap((_word, start) =>
    words
      .slice(start + 1, start + MAX_WORDS_IN_NAME)
      .map((_next, more) => words.slice(start, start + more + 2).join('')),
  );
}
