import { endsInField, ruleForName } from '../labels.js';
import type { MaskRule, MaskRules } from '../mask-rules.js';
import { CURRENCY } from '../repeats/numbers.js';

/** A value with digits in it, in groups or not: `€ 1,200.50`, `DE89 3704 0044`, `+49 (30) 1234`. */
export const FIGURE = String.raw`(?:(?:${CURRENCY})\s?)?[-+]?[A-Za-z]{0,4}\d(?:[\w@+/-]|[.,'’](?=\w)|[ \u00a0\u202f()]{1,2}(?=\d|[A-Z]{4} \d))*`;

const MAX_NAME_WORDS = 3;

/** The masked field that some words end by naming, as "and the net amount" does. */
export function ruleAtEnd(rules: MaskRules, words: string): MaskRule | undefined {
  if (!rules.mayBeNamedIn(words)) return undefined;
  // `Amount (EUR)`, but also `Key (iban)`.
  const bare = words.replace(/[(（][^)）]*[)）]$/, (aside) =>
    rules.mayBeNamedIn(aside) ? aside.slice(1, -1) : '',
  );
  const all = bare.trim().split(/\s+/);
  for (let count = 1; count <= Math.min(all.length, MAX_NAME_WORDS); count++) {
    const name = all.slice(-count).join(' ');
    if (rules.isExcepted([name])) return undefined;
    const rule = ruleForName(rules, name);
    if (rule) return count === 1 || endsInField(rules, name) ? rule : undefined;
  }
  return undefined;
}
