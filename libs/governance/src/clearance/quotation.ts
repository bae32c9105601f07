import { type Json, scalarText } from '@bx/contract';

/** A run of letters or of digits. Chinese has no spaces, so each character stands alone. */
const WORD = /\p{sc=Han}|[\p{L}--\p{sc=Han}]+|\p{N}+/gv;
/** Within a longer text: an address, an account, an amount. */
const PIECE = /(?<![\p{L}\p{N}._@+-])[\p{L}\p{N}._@+-]*[\d@][\p{L}\p{N}._@+-]*/gu;
const THOUSANDS = /(?<=\d)[,'_](?=\d{3}(?!\d))/g;
/** As in `84.247,02`, `84 247` and `DE89 3704 0044`. */
const GROUPING = /(?<=\d)(?:\.(?=\d{3}(?!\d))|\p{Zs}(?=\d))/gu;
/** Not the digits of a code or a date, such as `SKU-101`. */
const NUMBER = /(?<![A-Za-z\d]-?|\d[.,])\d+(?:[.,]\d+)?(?![\d-])/g;
/** Not a key, as in `row["total"]`. */
const QUOTED = /(?<=[=:]\s?)(["'])[^"'\n]+\1/g;
const DECIMAL = /^-?\d+\.\d+$/;
const DATE = /^\d{4} \d\d \d\d\b/;
const SHARED_FROM = 3;
export const STARS = '***';

/** Text that may repeat values: a script, or the arguments of a write. */
export class Quotation {
  private readonly text: string;
  private readonly words: Set<string>;

  constructor(texts: string[]) {
    this.text = ` ${ungrouped(texts).map(phraseOf).join(' | ')} `;
    this.words = new Set(this.text.split(' '));
  }

  /** The phrases by which the text repeats this value, or a telling piece of it. */
  repeatsOf(value: Json): string[] {
    if (value === null || typeof value === 'boolean') return [];
    return spellingsOf(scalarText(value))
      .filter(({ length }) => length < 2 * this.text.length)
      .map(phraseOf)
      .filter((phrase) => isTelling(phrase) && this.holds(phrase));
  }

  holds(phrase: string): boolean {
    const [first = ''] = phrase.split(' ', 1);
    return this.words.has(first) && this.text.includes(` ${phrase} `);
  }
}

/** True of a number, an address or a name. False of a day, or a state that records share. */
export function identifies(phrase: string, times: number): boolean {
  return /\d/.test(phrase) ? !DATE.test(phrase) : phrase.includes(' ') && times < SHARED_FROM;
}

/** The text with stars in place of each number or address that is one of these phrases. */
export function withoutQuotes(text: string, phrases: string[]): string {
  return text.replace(PIECE, (piece) => (phrases.includes(phraseOf(piece)) ? STARS : piece));
}

/** What in code or prose looks like data: a text in quotes, or a word with three digits or more. */
export function valuesIn(text: string): Set<string> {
  const figures = text.match(PIECE)?.filter((piece) => /(\d\D*){3}/.test(piece)) ?? [];
  return new Set([...figures, ...(text.match(QUOTED) ?? [])]);
}

/** Each number that the texts can be read to hold, by its phrase. */
export function numbersIn(texts: string[]): Map<string, number> {
  const written = ungrouped(texts).flatMap((text) => text.match(NUMBER) ?? []);
  return new Map(written.map((number) => [phraseOf(number), Number(number.replace(',', '.'))]));
}

function ungrouped(texts: string[]): string[] {
  const forms = (text: string): string[] =>
    [THOUSANDS, GROUPING].map((separator) => text.replace(separator, ''));
  return [...new Set([...texts, ...texts.flatMap(forms)])];
}

/** What all ways of writing a text have in common, whatever their case and punctuation. */
function phraseOf(text: string): string {
  return text.normalize('NFKC').toLowerCase().match(WORD)?.join(' ') ?? '';
}

function spellingsOf(text: string): string[] {
  // The journal marks a decimal as `12.50E0`.
  const plain = text.replace(/(?<=^-?[\d.]+)E0$/, '');
  if (DECIMAL.test(plain)) return [plain, plain.replace(/\.?0+$/, '')];
  if (!/\s/.test(plain)) return [plain];
  return [...new Set([plain, plain.replace(GROUPING, '')]), ...(plain.match(PIECE) ?? [])];
}

/** A value such as 5 or 1200 is everywhere in ordinary text. */
function isTelling(phrase: string): boolean {
  const characters = phrase.replaceAll(' ', '');
  return Buffer.byteLength(characters) >= 4 && !/^\d\d00$/.test(characters);
}
