import { plainName, wordsOf } from '../field-names.js';
import { isEquality, operatorsAround, withoutOperators } from '../masks/arguments/operators.js';
import type { Term } from '../masks/arguments/terms.js';
import { endsInField, pathOf } from '../masks/labels.js';
import type { MaskRules } from '../masks/mask-rules.js';
import { isToken, TOKEN_SHAPE } from './tokenizer.js';

/** `{ min: { salary: … } }` is no equality, although it ends in the field. */
const OTHER_TEST =
  /^(min|max|from|to|before|after|range|prefix|like|contains|startswith|regexp?|wildcard|fuzzy|[gl]te?|[gl]e|sort.*|order(by)?)$/;

const LITERAL = new RegExp(`'(?:[^']|'')*'|"(?:[^"]|"")*"|${TOKEN_SHAPE}`, 'g');
const COMPARED_FIELD =
  /(^|\(|\sand\s|\sor\s|&&|\|\|)\s*([\p{L}_][\p{L}\p{N}_./]*)(?:\s+eq\s+|\s*==?\s*)$/iu;
const END_OF_TERM = /^\s*($|\)|and[\s(]|or[\s(]|&&|\|\|)/i;
/** More than a field's name and the operator before it. */
const MAX_TERM_CHARS = 300;

/**
 * The fields that an argument may compare for equality: `iban`, `iban_in`, `filter.iban.eq`, or the
 * one that is named beside it.
 */
export function comparedFields(rules: MaskRules, { path, subject }: Term): string[][] {
  const keys = path.flatMap((key) => key.split('.'));
  if (keys.length > 1 && isEquality(keys.at(-1))) keys.pop();
  const name = subject ? '' : wordsOf(keys.pop() ?? '').join('_');
  if (keys.some((key) => OTHER_TEST.test(plainName(key)))) return [];
  if (subject) return ['equality', 'unstated'].includes(subject.test) ? [subject.field] : [];

  const bare = name.replace(/^(filter|where)_?(by_)?|_(eq|equals|exact|in)$/g, '');
  const names = [name, bare, bare.replace(/(eq|equals|exact|in|s)$/, '')];
  return [...new Set(names)].filter((one) => isOnlyField(rules, one)).map((one) => [...keys, one]);
}

/** `salary_gt` and `salary_exceeding` are related to `salary` too, but ask something else. */
function isOnlyField(rules: MaskRules, name: string): boolean {
  const plain = plainName(name);
  if (rules.names.includes(plain)) return true;
  const hasOperators = rules.names.some((field) => operatorsAround(plain, field));
  return !hasOperators && withoutOperators(name) === name && endsInField(rules, name);
}

export interface Equality {
  field: string[];
  token: string;
  /** Empty for a token written without quotes. */
  quote: string;
  /** Where the field's name starts and ends, and where the literal does. */
  name: [number, number];
  literal: [number, number];
}

/**
 * The terms `Field eq 'token'` of an OData `$filter` or a Xero `where`. A term counts only if it
 * stands alone, since `Bonus add Salary eq …` would compute with the field.
 */
export function equalitiesIn(path: string[], text: string): Equality[] {
  // Languages disagree on what a backslash escapes, and so on where a literal ends.
  if (!isFilter(path) || text.includes('\\')) return [];
  const found: Equality[] = [];
  let position = 0;

  for (const { 0: literal, index } of text.matchAll(LITERAL)) {
    const from = Math.max(position, index - MAX_TERM_CHARS);
    position = index + literal.length;
    const quote = /^['"]?/.exec(literal)?.[0] ?? '';
    const token = literal.slice(quote.length, literal.length - quote.length);
    const term = isToken(token) && COMPARED_FIELD.exec(text.slice(from, index));
    if (!term || (!term[1] && from > 0) || !END_OF_TERM.test(text.slice(position))) continue;

    const name = term[2] ?? '';
    const start = text.indexOf(name, from + term.index + (term[1]?.length ?? 0));
    const field = pathOf(name);
    found.push({
      field,
      token,
      quote,
      name: [start, start + name.length],
      literal: [index, position],
    });
  }
  return found;
}

export function isFilter(path: string[]): boolean {
  return path.length === 1 && /^\$?(filter|where)$/i.test(path[0] ?? '');
}
