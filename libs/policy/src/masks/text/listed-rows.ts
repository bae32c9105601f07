import { ruleForPhrase } from '../labels.js';
import type { MaskRules } from '../mask-rules.js';
import { type Part, UNCLEAR } from './part.js';

/** `(id, amount) VALUES (1, 5)`, or `[['id', 'amount'], [1, 5]]` as Python prints it. */
const NAMES_BEFORE_ROW = /[([]([^()[\],]{1,100},[^()[\]]{1,4000})[)\]]\s*(?:values|=|,)\s*[([]/gi;
/** `('amount', 5)` */
const PAIR = /[([]\s*['"]([^'"\n]{1,100})['"]\s*,\s*['"]?[-+]?\w{0,2}\d/g;

/** Rows in brackets, in a language other than JSON or in JSON that is cut short. */
export function readListedRows(text: string, rules: MaskRules): Part[] | typeof UNCLEAR {
  const names = [...text.matchAll(NAMES_BEFORE_ROW), ...text.matchAll(PAIR)]
    .flatMap(([, list = '']) => list.split(','))
    .map((name) => name.replace(/['"`]/g, '').trim());
  return names.some((name) => ruleForPhrase(rules, name)) ? UNCLEAR : [];
}
