// Data that names a field in a value, as `{ field: "salary", after: 5 }` and a table's header do.

import { isJsonObject, type Json } from '@bx/contract';
import { plainName, wordsOf } from '../field-names.js';
import { isBusinessWords } from './business-words.js';
import type { MaskRule, MaskRules } from './mask-rules.js';

/** What a key's value may name: always a field; a field or a thing; a field or a sort of thing. */
export type LabelKey = 'field' | 'name' | 'type';
/** A key that is the value of what a label names, that may be, as `to` may, or that speaks of it. */
export type ValueKey = 'surely' | 'maybe' | 'sentence';

const LABEL_KEYS: [LabelKey, RegExp][] = [
  [
    'field',
    /^(changed|custom|data|source)?(field|col(umn)?|attr(ibute)?|prop(erty)?)(name|id|key|path|label|caption|desc|code|mask)?$|^(fname|logicalname|var)$/,
  ],
  [
    'name',
    /^(display|api|param(eter)?)?(name|key|label)$|^(param(eter)?|path|loc|pointer|k|metric|measure|question|what)$/,
  ],
  ['name', /^(字段|字段名|字段名称|名称|属性)$/],
  ['type', /(type|name)$|^(id|code|title|kind|system|scheme|item|target|header)$/],
];
const MAYBE_VALUE =
  /^(old|new|prev(ious)?|prior|current|before|after|from|to|was|now|orig(inal)?|initial|final|rejected|actual|expected|given|received|lhs|rhs|input|data|content|text|str(ing)?|num(ber)?|int(eger)?|float|decimal|double|raw|display|formatted|delta|diff|changes?|min|max|sum|avg|mean|total|default|result|answer|samples?|修改|变更|前|后){1,3}$/;
const VALUE = /value|^(old|new|str|num|int)?vals?$|^v$|值$/;
const OLD_OR_NEW = /^([Oo]ld|[Nn]ew|[Bb]efore|[Aa]fter)[_A-Z]|^changed_?(from|to|From|To)$/;
const SENTENCE_KEY = /^(message|msg|description|summary|details?|comment|note|reason)$/;
/** What describes a value without giving it away. */
const DESCRIPTOR =
  /^(id|types?|kind|unit|uom|currency|status|date|time|at|by|format|source|country|precision|scale)$/;

/** `{ type: "phone", text: "Called twice" }` is a kind of record, and has no phone number. */
const SPEAKS_OF: Record<LabelKey, ValueKey[]> = {
  field: ['surely', 'maybe', 'sentence'],
  name: ['surely', 'maybe'],
  type: ['surely'],
};

const MAX_LABEL_CHARS = 100;
const MAX_LABEL_WORDS = 6;
const NO_LABEL = /:\/\/|@[\w-]+\.[a-z]{2,}$|[\n,;!?=<>{}"，。；！？]/;
const SENTENCE = /(^|\s)(the|an?|is|are|was|be|my|your|our|their|this|that|please)\s|[的请了是]/i;

export function labelKeyOf(key: string): LabelKey | undefined {
  const name = plainName(key);
  return LABEL_KEYS.find(([, pattern]) => pattern.test(name))?.[0];
}

export function valueKeyOf(key: string): ValueKey | undefined {
  const name = plainName(key);
  if (VALUE.test(name) && !isDescriptor(key)) return 'surely';
  if (MAYBE_VALUE.test(name) || (OLD_OR_NEW.test(key) && !isDescriptor(key))) return 'maybe';
  return SENTENCE_KEY.test(name) ? 'sentence' : undefined;
}

/** True of `amount_currency` and `phoneType`. */
export function isDescriptor(key: string): boolean {
  return DESCRIPTOR.test(wordsOf(key).at(-1) ?? '');
}

/** A label is a name, a path such as `["body", "iban"]`, or a reference such as `{ name: "iban" }`. */
function labelText(label: Json | undefined): string | undefined {
  if (typeof label === 'string') return label;
  if (Array.isArray(label)) return label.filter((part) => typeof part === 'string').join('/');
  const name = isJsonObject(label) ? (label.name ?? label.key ?? label.label) : undefined;
  return typeof name === 'string' ? name : undefined;
}

/** `/lines/0/amount` and `lines[0].amount` as keys. */
export function pathOf(label: string): string[] {
  return label.split(/[/.]|\[\d*\]/).filter((key) => /\D/.test(key));
}

/** The rule for a text that stands where only a field's name can, as in a header. */
export function ruleForName(rules: MaskRules, name: string): MaskRule | undefined {
  if (name.length > MAX_LABEL_CHARS || !rules.mayBeNamedIn(name) || NO_LABEL.test(name)) {
    return undefined;
  }
  return rules.ruleOver(pathOf(name));
}

/** The rule for a text that may be a field's name or may be data: `Net amount`, not `Phone case`. */
export function ruleForPhrase(rules: MaskRules, phrase: string): MaskRule | undefined {
  const rule = ruleForName(rules, phrase);
  if (!rule || SENTENCE.test(phrase)) return undefined;
  const name = phrase.replace(/[(（[].*/, '').trim();
  if (!name.includes(' ')) return rule;
  return name.split(/\s+/).length <= MAX_LABEL_WORDS && endsInField(rules, name) ? rule : undefined;
}

/** True if nothing but common words, as in `Amount due`, follow the masked part of a name. */
export function endsInField(rules: MaskRules, name: string): boolean {
  const words = wordsOf(name);
  for (let last = words.pop(); rules.ruleAt([words.join(' ')]); last = words.pop()) {
    if (/[a-z]/.test(last ?? '') && !isBusinessWords(last ?? '')) return false;
  }
  return true;
}

/** True of what may head a column, and not of a number, a code or an address. */
export function isNameLike(text: string): boolean {
  if (text.length > MAX_LABEL_CHARS || /[@\n]/.test(text)) return false;
  return (text.match(/\p{L}|[#%]/gu)?.length ?? 0) >= Math.max(1, text.match(/\d/g)?.length ?? 0);
}

export function isSentence(text: string): boolean {
  return SENTENCE.test(text);
}

/** The masked field that a label says a value beside it belongs to. Any key may label a `value`. */
export function labelOf(
  rules: MaskRules,
  labelKey: LabelKey | undefined,
  label: Json | undefined,
  valueKey: ValueKey | undefined,
): MaskRule | undefined {
  if (!valueKey || !SPEAKS_OF[labelKey ?? 'type'].includes(valueKey)) return undefined;
  const text = labelText(label);
  return text ? (labelKey === 'field' ? ruleForName : ruleForPhrase)(rules, text) : undefined;
}
