import type { MaskKind, TextPattern } from '@bx/config';
import type { Json } from '@bx/contract';
import { findPatterns, leavesOf, MaskRules } from '@bx/policy';

/** A token lets code still join on the field. Each name also covers its relatives, as any mask does. */
const PERSONAL: [MaskKind, string][] = [
  ['token', 'email iban bank_account account_number routing_number 邮箱 银行账号'],
  ['partial', 'phone telephone mobile fax card_number credit_card 电话 手机'],
  [
    'redact',
    'ssn social_security passport national_id tax_id tax_number 身份证 birth birthday birthdate dob',
  ],
  [
    'redact',
    'first_name last_name surname street home_address gender salary wage bonus 工资 password secret api_key',
  ],
];
/** Most questions need these, so they are named but not masked. */
const COMMERCIAL = 'amount price cost margin profit balance revenue credit_limit 金额 单价';
const PATTERNS: TextPattern[] = ['email', 'iban', 'card', 'phone', 'cn_id'];

export interface Suggestions {
  mask: Record<string, MaskKind>;
  maskText: Partial<Record<TextPattern, MaskKind>>;
  commercial: string[];
}

/** Judges fields by their names, and by what the sampled rows hold. `declared` are dotted paths. */
export function suggestMasks(declared: string[], rows: Json[]): Suggestions {
  const leaves = rows.flatMap((row) => leavesOf(row));
  const dotted = new Set([...declared, ...leaves.map(({ path }) => path.join('.'))]);
  const paths = [...dotted].map((path) => path.split('.'));
  const occurring = (names: string): string[] =>
    names.split(' ').filter((name) => {
      const rules = new MaskRules([[name, 'redact']]);
      return paths.some((path) => rules.ruleAt(path));
    });
  const mask = Object.fromEntries(
    PERSONAL.flatMap(([kind, names]) => occurring(names).map((name) => [name, kind] as const)),
  );

  const byName = new MaskRules(Object.entries(mask));
  const inText = leaves
    .flatMap(({ leaf, path }) =>
      typeof leaf === 'string' && !byName.ruleAt(path) ? findPatterns(leaf, PATTERNS) : [],
    )
    .map(({ pattern }) => [pattern, 'redact'] as const);
  return { mask, maskText: Object.fromEntries(inText), commercial: occurring(COMMERCIAL) };
}
