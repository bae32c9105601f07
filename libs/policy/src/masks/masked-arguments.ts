import { BxError } from '@bx/errors';
import type { Json, JsonObject } from '@bx/json';
import { plainName, segmentsOf } from '../field-names.js';
import { leavesOf } from '../leaves.js';
import { equalitiesIn, equalityFields, isFilter } from '../tokens/equalities.js';
import { isToken } from '../tokens/tokenizer.js';
import type { MaskRules } from './mask-rules.js';
import { holdsStars } from './stars.js';

const BEFORE_FIELD = /^(|min|max|from|to|not|(filter|where|search|sort|order)?(by)?)$/;
const AFTER_FIELD =
  /^(|s|n?eq?|[gl]te?|[gl]e|(not|n)?in|min|max|from|to|before|after|above|below|(greater|less)than|range|between|i?(like|exact|contains|startswith|endswith|regex)|equals|prefix|suffix|op|operator|asc|desc)$/;
/** Arguments whose value is an expression over fields. */
const EXPRESSION =
  /sort|^order(by|ing)?$|orderby|filter|where|query|search|criteria|groupby|aggregat|facet|^(q|.{0,3}ql|apply|compute|having)$/;
/** These only choose fields, unless they have options or rename one. */
const SELECTION = /^(select|expand|fields|include)$/;
const ODATA_TEXT = /(?<=\s(?:eq|ne)\s+)'[^']*'(?=$|[\s)])/g;
const MAX_WORDS_IN_NAME = 4;

/** Refuses arguments that would reveal a masked field, or store a mask in the business system. */
export function checkMaskedArguments(
  rules: MaskRules,
  effect: 'read' | 'write',
  args: JsonObject,
): void {
  if (rules.isEmpty) return;
  for (const { path, leaf } of leavesOf(args)) {
    if (leaf === null) continue;
    const name = path.join('.');
    if ((effect === 'read' || isFilter(path)) && probesMaskedField(rules, path, leaf)) {
      const message = `The argument ${name} filters or sorts on a masked field. Only equality with one of the field's tokens is allowed.`;
      throw new BxError('denied', message);
    }
    if (effect === 'write' && typeof leaf === 'string' && holdsStars(leaf)) {
      const message = `The argument ${name} holds a masked value, which would overwrite the real one. Leave it out.`;
      throw new BxError('denied', message);
    }
  }
}

/** Which rows a filter returns, or their order, tells as much as the values would. */
function probesMaskedField(rules: MaskRules, path: string[], value: Json): boolean {
  const isTokenised = (field: string[]): boolean => rules.ruleAt(field)?.kind === 'token';
  if (!rules.hasFields || (isToken(value) && equalityFields(path).some(isTokenised))) return false;

  const segments = path.flatMap(segmentsOf);
  const expression = typeof value === 'string' ? expressionIn(path, value, isTokenised) : '';
  const names = new Set([...joinings(segments), ...joinings(wordsOf(expression))]);
  return rules.names.some((field) => [...names].some((name) => refersTo(name, field)));
}

/** The part of an argument that may compute with fields, less its allowed comparisons. */
function expressionIn(
  path: string[],
  text: string,
  isTokenised: (field: string[]) => boolean,
): string {
  const segments = path.flatMap(segmentsOf);
  if (segments.some((segment) => SELECTION.test(segment))) {
    return /[(:=]|\sas\s/i.test(text) ? text : '';
  }
  if (!segments.some((segment) => EXPRESSION.test(segment))) return '';

  const rest = equalitiesIn(path, text)
    .filter(({ field }) => isTokenised(field))
    .reduceRight(
      (result, { name }) => `${result.slice(0, name[0])}_${result.slice(name[1])}`,
      text,
    );
  // `Kind eq 'phone'` names no field, provided that every quote belongs to such a term.
  const withoutText = rest.replace(ODATA_TEXT, '0');
  return isFilter(path) && !/['"]/.test(withoutText) && !rest.includes('\\') ? withoutText : rest;
}

function wordsOf(expression: string): string[] {
  const decoded = expression.replace(
    /\\u([\da-f]{4})|%([\da-f]{2})/gi,
    (_escape, long?: string, short?: string) =>
      String.fromCharCode(parseInt(long ?? short ?? '', 16)),
  );
  return decoded
    .normalize('NFKC')
    .split(/[^\p{L}\p{N}_]+/u)
    .map(plainName);
}

/** Each word, and each run of words, since `bank-account` and `Bank/Account` are one name. */
function joinings(words: string[]): string[] {
  return words.flatMap((_word, start) =>
    Array.from({ length: MAX_WORDS_IN_NAME }, (_, more) =>
      words.slice(start, start + more + 1).join(''),
    ),
  );
}

function refersTo(name: string, field: string): boolean {
  const start = name.indexOf(field);
  if (start < 0) return false;
  return (
    BEFORE_FIELD.test(name.slice(0, start)) && AFTER_FIELD.test(name.slice(start + field.length))
  );
}
