// Most names are of these two kinds, and every call goes through dozens.
const ASCII_NAME = /^\w*$/;
const SNAKE_CASE = /^[a-z]+(?:_[a-z]+)*$/;

/** Splits a name at its dots, and drops case and separators: `bankAccount` is `bank_account`. */
export function segmentsOf(name: string): string[] {
  return name
    .normalize('NFKC')
    .split('.')
    .map((part) => part.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''));
}

/** What all spellings of a name have in common. */
export function plainName(name: string): string {
  return ASCII_NAME.test(name) ? name.replaceAll('_', '').toLowerCase() : segmentsOf(name).join('');
}

/** Scripts that put nothing between their words. */
export const UNSPACED = String.raw`\p{sc=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const WORD = new RegExp(
  String.raw`[${UNSPACED}]|\p{N}+|\p{Lu}+(?!\p{Ll})|\p{Lu}?[[\p{L}\p{M}]--[\p{Lu}${UNSPACED}]]+`,
  'gv',
);

/** `netAmount2` and `NET_AMOUNT_2` are `net`, `amount`, `2`. Each Chinese character is a word. */
export function wordsOf(name: string): string[] {
  if (SNAKE_CASE.test(name)) return name.split('_');
  return (name.normalize('NFKC').match(WORD) ?? []).map(plainName);
}
