// The words in which query languages and parameter names compare, sort and choose.

import { plainName, wordsOf } from '../../field-names.js';

const EQUALS = 'eq|equals?|equalto|exact|in|is';
const COMPARES = `ne|neq|[gl]te?|[gl]e|nin|(greater|less)(than)?(or)?(equals?)?(to)?|above|below|range|between|i?(like|contains|startswith|beginswith|endswith|regexp?)|iexact|prefix|suffix|wildcard|fuzzy`;
const BOUNDS = 'min|max|from|to|before|after|above|below|over|under';

const EQUALITY = new RegExp(`^(={1,3}|${EQUALS})$`);
const COMPARISON = new RegExp(`^([<>=!~?]{1,3}|=?(not)?(${EQUALS}|${COMPARES})|test)$`);
const BEFORE_FIELD = new RegExp(`^(${BOUNDS}|not|if|(filter|where|search|sort|order)?(by)?)$`);
const AFTER_FIELD = new RegExp(
  `^((not)?(${EQUALS}|${COMPARES})?|${BOUNDS}|than|op|operator|asc|desc)$`,
);

/** Arguments whose value is an expression over fields. */
const EXPRESSION =
  /sort|^order(by|ing|s?tring)?$|orderby|filter|where|query|search|criteri|group(by|ing)|aggregat|facet|fetchxml|(rank|top)by|^(q|o|sidx|or|and|not|.{0,3}ql|apply|compute|having|domain|conditions?|match|expr|pipeline|selector|by|group|aggs|distinct|dimensions|metrics|measures|sum|avg|min|max)$/;
/** These only choose fields, unless they have options or rename one. */
const SELECTION = /^(select|expand|fields|include|columns|project(ion)?|fieldkeys|fieldnames)$/;
/** The part of a write that says which records it is for. */
const CONDITION =
  /^(filters?|where|domain|(pre)?condition|criteria|query|match|selector|having|(only)?if|expected)$/;

export function isEquality(value: unknown): boolean {
  return typeof value === 'string' && EQUALITY.test(operatorOf(value));
}

export function isComparison(value: unknown): boolean {
  return typeof value === 'string' && COMPARISON.test(operatorOf(value));
}

export function isDirection(value: unknown): boolean {
  return typeof value === 'string' && /^(asc|desc)(ending)?( nulls \w+)?$/i.test(value);
}

function operatorOf(text: string): string {
  return text.toLowerCase().replace(/[\s_$-]/g, '');
}

/** `min_amount` and `amount__not_in` are both `amount`. */
export function withoutOperators(key: string): string {
  const words = wordsOf(key);
  const first = words.findIndex((word) => !BEFORE_FIELD.test(word));
  const last = words.findLastIndex((word) => !AFTER_FIELD.test(word));
  return first < 0 ? '' : words.slice(first, last + 1).join('_');
}

/** The same for a name without breaks, such as `minrate`. Undefined if it is not about the field. */
export function operatorsAround(name: string, field: string): string | undefined {
  const start = name.indexOf(field);
  const [before, after] = [
    name.slice(0, start),
    name.slice(start + field.length).replace(/^s$/, ''),
  ];
  return start >= 0 && BEFORE_FIELD.test(before) && AFTER_FIELD.test(after)
    ? before + after
    : undefined;
}

/** What the nearest key that says so makes of the values under it. */
export function purposeOf(path: string[]): 'expression' | 'selection' | undefined {
  for (const key of path
    .flatMap((one) => one.split('.'))
    .map(plainName)
    .reverse()) {
    if (SELECTION.test(key)) return 'selection';
    if (EXPRESSION.test(key)) return 'expression';
  }
  return undefined;
}

export function isCondition(path: string[]): boolean {
  return path.some((key) => CONDITION.test(plainName(key)));
}
