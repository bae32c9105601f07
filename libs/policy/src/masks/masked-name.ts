import { plainName, segmentsOf, wordsOf } from '../field-names.js';
import { isBusinessWords } from './business-words.js';

/** Few words hold a name of this length by chance, and many hold `rate` or `age`. */
const DISTINCTIVE_LETTERS = 6;
/** What makes another word of a long name: paramount, allocation, accountant, secretary. */
const PREFIX = /^(par|tant|cat|se|al|ac|dis|im|un|re|non|de|en)$/;
const SUFFIX = /^(e?d|ings?|ants?|al|[eo]?rs?|ees?|ary|able|ability|less|ly|ation|i[sz]e|ist|ive)$/;
/** `RateChangeDate` and `amount_updated_by` say when and by whom, and hold no rate or amount. */
const EVENT =
  /^(changed?|updated?|modified|created|effective|review|verified|due) (date|time|at|on|by)$/;
const MAX_WORDS_IN_NAME = 12;

/** One name under `mask` or `maskExcept`. Paths are keys as the system spells them. */
export class MaskedName {
  readonly plain: string;
  /** The last part of a dotted name, in the singular and the plural. */
  readonly forms: string[];
  private readonly wholeForms: string[];
  private readonly parents: string;

  constructor(name: string) {
    const segments = segmentsOf(name);
    this.plain = segments.join('');
    this.parents = segments.slice(0, -1).join('');
    this.forms = formsOf(segments.at(-1) ?? '');
    this.wholeForms = formsOf(this.plain);
  }

  /** `bank_account` is the name of `bankAccount`, and of `account` inside `bank`. */
  isNameOf(path: string[]): boolean {
    return endsWith(path, this.plain);
  }

  /** `amount` is part of `netAmounts` and `NETAMOUNT`, and not of `paramount`. */
  isPartOf(path: string[]): boolean {
    const above = path.slice(0, -1);
    const own = wordsOf(path.at(-1) ?? '');
    const event = own.slice(-2);
    if (EVENT.test(event.join(' '))) return holds(own, own.length - event.length, this.wholeForms);
    if (this.parents && endsWith(above, this.parents) && holds(own, 0, this.forms)) return true;
    const before = above.slice(-MAX_WORDS_IN_NAME).flatMap(wordsOf);
    return holds([...before, ...own], before.length, this.wholeForms);
  }
}

/** `amt` is how QuickBooks and ISO 20022 spell an amount. */
function formsOf(name: string): string[] {
  const singular = name.length > 4 ? name.replace(/ies$/, 'y').replace(/(?<![su])s$/, '') : name;
  const plural = singular.replace(/(?<![aeiou])y$/, 'ie').replace(/(?<=[sxz]|[cs]h)$/, 'e') + 's';
  return [...new Set([name, singular, plural, singular.replace(/amount$/, 'amt')])];
}

function endsWith(path: string[], plain: string): boolean {
  let name = '';
  return path.toReversed().some((segment) => (name = plainName(segment) + name) === plain);
}

/** True if a form is spelt by the words, and ends in one of those from `first` on. */
function holds(words: string[], first: number, forms: string[]): boolean {
  const letters = words.join('');
  let position = 0;
  const breaks = [0, ...words.map((word) => (position += word.length))];

  return forms.some((form) => {
    const from = Math.max(0, (breaks[first] ?? 0) - form.length + 1);
    for (let at = letters.indexOf(form, from); at >= 0; at = letters.indexOf(form, at + 1)) {
      const end = at + form.length;
      const start = breaks.findLast((one) => one <= at);
      const stop = breaks.find((one) => one >= end);
      // Letters that only meet across a break, as in `mediBank`, spell nothing.
      const isAcross = breaks.some((one) => one > at && one < end);
      const isLong = form.length >= DISTINCTIVE_LETTERS && !isAcross;
      if (canAdjoin(letters.slice(start, at), letters.slice(end, stop), isLong)) return true;
    }
    return false;
  });
}

/** Judges the rest of a word that is written without breaks. */
function canAdjoin(before: string, after: string, isLong: boolean): boolean {
  if (isLong) return !PREFIX.test(before) && !SUFFIX.test(after);
  return isBusinessWords(before) && isBusinessWords(after);
}
