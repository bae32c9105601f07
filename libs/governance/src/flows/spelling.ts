// When two spellings are the same destination. Only what cannot change where it leads is ignored.

import { cutText, type DoubtOrigin } from '@bx/contract';

const MIN_ACCOUNT_DIGITS = 6;
const MAX_ACCOUNT_CHARS = 60;
const CONTEXT_CHARS = 160;
/** Longer than any address, and short enough for a regular expression. */
const MAX_KEY_CHARS = 4000;

const ACCOUNT = /^\+?[a-z\d\s()-]+$/i;
const WEB_ADDRESS = /^(?:https?:\/\/)?([^\s/?#@.]+\.[^\s/?#@]+)([/?#]\S*)?$/i;
const MAILBOX = /^(?:[^@<>]*<([^\s@<>]+@[^\s@<>]+)>|([^\s@<>]+@[^\s@<>]+))$/;
const GROUPED_ACCOUNT = /\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?\b/g;

/** These scripts put no space between a word and an address. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}`;
const LETTER = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_])`;
const BETWEEN_WORDS = new RegExp(String.raw`[\s<>,;"()[\]{}|，。；：、（）${UNSPACED}]+`, 'u');
const GOES_ON_BEFORE = new RegExp(String.raw`${LETTER}[@.+'/=-]?$`, 'u');
const GOES_ON_AFTER = new RegExp(String.raw`^[@.+/?#:=&%~-]*${LETTER}`, 'u');

/** Equal for an account however it is grouped, and for an address in any case or with `https://`. */
export function keyOf(value: string): string {
  const text = value.trim();
  if (isAccount(text)) return text.replace(/[\s()-]/g, '').toLowerCase();
  const [, host, rest = ''] = WEB_ADDRESS.exec(text) ?? [];
  return host ? lowered(host) + rest.replace(/\/$/, '') : lowered(plain(text));
}

/** The addresses of `Ann <a@x.org>, b@x.org`. Any other value is one destination. */
export function partsOf(value: string): string[] {
  const parts = value.split(/[,;]/).flatMap((part) => part.trim() || []);
  const addresses = parts.map((part) => MAILBOX.exec(part)?.slice(1).find(Boolean));
  return parts.length > 0 && addresses.every((one) => one !== undefined) ? addresses : [value];
}

/** The keys of those of a text's words that could be an account or an address. */
export function wordKeysIn(text: string): string[] {
  if (!BETWEEN_WORDS.test(text)) return [];
  const words = text.split(BETWEEN_WORDS).map((word) => word.replace(/[.:!?]{1,3}$/, ''));
  return [...words, ...(text.match(GROUPED_ACCOUNT) ?? [])]
    .filter((word) => word.length > 4 && /[\d@.]/.test(word))
    .map(keyOf);
}

/** True if the text has the whole value, and not as a part of some longer address or number. */
export function holds(whole: string, key: string): boolean {
  if (key === '' || key.length > MAX_KEY_CHARS) return false;
  const text = plain(whole);
  const pattern = isAccount(key) ? [...key].map(escaped).join('[ ()-]{0,2}') : escaped(key);
  for (const { 0: match, index } of text.matchAll(new RegExp(pattern, 'gi'))) {
    const before = text.slice(Math.max(0, index - 2), index);
    const after = text.slice(index + match.length, index + match.length + 8);
    const isGroupOfMore = match.length > key.length && (/\d $/.test(before) || /^ \d/.test(after));
    const isPart = GOES_ON_BEFORE.test(before) || GOES_ON_AFTER.test(after) || isGroupOfMore;
    if (!isPart && keyOf(match) === key) return true;
  }
  return false;
}

/** Only its letters and digits. */
export function skeletonOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, '').toLowerCase();
}

/** Finds a value under any spacing and punctuation. That explains a doubt, and never vouches. */
export function excerptOf(text: string, key: string): DoubtOrigin['excerpt'] {
  const [start, end] = placeOf(skeletonOf(key), text) ?? [];
  if (start === undefined || end === undefined) return undefined;
  const before = text.slice(Math.max(0, start - CONTEXT_CHARS), start).toWellFormed();
  const after = text.slice(end, end + CONTEXT_CHARS).toWellFormed();
  return {
    before: start > CONTEXT_CHARS ? `…${before.replace(/^\S{0,40}\s/, '')}` : before,
    match: cutText(text.slice(start, end), MAX_KEY_CHARS),
    after: end + CONTEXT_CHARS < text.length ? `${after.replace(/\s\S{0,40}$/, '')}…` : after,
  };
}

/** A short value is part of many words by chance, so it must begin and end with one. */
function placeOf(sought: string, text: string): [start: number, end: number] | undefined {
  if (sought.length < MIN_ACCOUNT_DIGITS) {
    const pattern = new RegExp(`(?<![a-z\\d])${[...sought].join('\\W?')}(?![a-z\\d])`, 'i');
    const found = sought ? pattern.exec(text) : null;
    return found ? [found.index, found.index + found[0].length] : undefined;
  }
  const first = skeletonOf(text).indexOf(sought);
  if (first < 0) return undefined;
  let [passed, start] = [0, 0];
  for (const { 0: word, index } of text.matchAll(/[\p{L}\p{N}]+/gu)) {
    const offset = index - passed;
    if (passed <= first) start = offset + first;
    passed += word.toLowerCase().length;
    if (passed >= first + sought.length) return [start, offset + first + sought.length];
  }
  return undefined;
}

function isAccount(text: string): boolean {
  if (text.length > MAX_ACCOUNT_CHARS || !ACCOUNT.test(text)) return false;
  return text.replace(/\D/g, '').length >= MIN_ACCOUNT_DIGITS;
}

function plain(text: string): string {
  return text.replace(/\s+/g, ' ');
}

/** Outside ASCII, lower case would make look-alikes equal: the Kelvin sign becomes `k`. */
function lowered(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
