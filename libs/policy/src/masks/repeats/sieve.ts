// Cheap tests that rule most work out. They run on every text of every row, and so are plain
// loops. Each may say yes wrongly, and never no.

const ZERO = 48;
const A = 97;
const PERCENT = 37;
const BACKSLASH = 92;
const COMMA = 44;
const POINT = 46;
const LAST_ASCII = 127;
const FULL_WIDTH_ZERO = 0xff10;

/** A key holds the codes of a few characters side by side, five bits each. */
const BITS = 5;
const MAX_KEY_CHARS = 6;
const THREE_CHARS = (1 << (3 * BITS)) - 1;
const TWO_CHARS = (1 << (2 * BITS)) - 1;
const UNKNOWN = -1;

/** A mark has this bit if its text may hold a masked name. The rest are for runs of three digits. */
export const MAY_NAME = 1;

/** Reads a text once, for both masked names and digits. */
export class Marker {
  /** For the first two letters of each name, a bit for its third. */
  private readonly starts = new Int32Array(TWO_CHARS + 1);
  private readonly always: number = 0;

  constructor(names: string[]) {
    for (const name of names) {
      const key = letterKeyOf(name, 3);
      if (key > TWO_CHARS) (this.starts[key >> BITS] as number) |= 1 << key;
      else if (/^[ -~]+$/.test(name)) this.always = MAY_NAME;
    }
  }

  markOf(text: string): number {
    const { starts } = this;
    let mark = this.always;
    let digits = 0;
    let letters = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const letter = (code | 32) - A + 1;
      if (letter >= 1 && letter <= 26) {
        mark |= ((starts[letters] as number) >> letter) & MAY_NAME;
        letters = ((letters << BITS) | letter) & TWO_CHARS;
      } else if (code >= ZERO && code <= ZERO + 9) {
        digits = ((digits << BITS) | (code - ZERO + 1)) & THREE_CHARS;
        if (digits > TWO_CHARS) mark |= bitOf(digits);
      } else if (isDisguise(code)) return -1;
      else if (code > LAST_ASCII) mark |= MAY_NAME;
    }
    return mark;
  }
}

/**
 * The digits that any way of writing a value must have in a row, or else its first letters, which
 * are negative. Zero if there is no telling.
 */
export function keyOf(value: string): number {
  let key = 0;
  let pending = 0;
  let isAfterSeparator = false;
  const isPadded = value.charCodeAt(0) === ZERO && /^0+[1-9]/.test(value);
  for (let at = 0, count = 0; at < value.length && count < MAX_KEY_CHARS; at++) {
    const code = value.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) {
      if (code === ZERO && count === 0 && isPadded) continue;
      pending = (pending << BITS) | (code - ZERO + 1);
      // Another format may drop a fraction's zeros, or round it.
      if (code > ZERO || !isAfterSeparator) key = pending;
      count++;
    } else if (code === POINT || code === COMMA) {
      if (count >= 3) break;
      isAfterSeparator = true;
    } else if (isDisguise(code)) break;
  }
  return key || 0 - letterKeyOf(value, MAX_KEY_CHARS);
}

/** The bits that a text's mark must have for it to hold the key. */
export function markOfKey(key: number): number {
  let mark = 0;
  for (let rest = key; rest > TWO_CHARS; rest >>= BITS) mark |= bitOf(rest & THREE_CHARS);
  return mark;
}

/** Covers the key's characters, and has its sign. */
export function windowOf(key: number): number {
  let window = 0;
  while (window < Math.abs(key)) window = (window << BITS) | 31;
  return key < 0 ? -window : window;
}

/** Looks for the key itself, past any separators. */
export function mayHold(text: string, key: number): boolean {
  const window = Math.abs(windowOf(key));
  const wanted = Math.abs(key);
  let last = 0;
  for (let at = 0; at < text.length && last !== wanted; at++) {
    const position = positionOf(text.charCodeAt(at), key > 0);
    if (position === UNKNOWN) return true;
    if (position > 0) last = ((last << BITS) | position) & window;
  }
  return last === wanted;
}

/** Every key of these widths that a text holds. Undefined if it may hold any. */
export function keysIn(text: string, windows: Set<number>): number[] | undefined {
  const keys: number[] = [];
  for (const window of windows) {
    if (window === 0) keys.push(0);
    let last = 0;
    for (let at = 0; at < text.length && window !== 0; at++) {
      const position = positionOf(text.charCodeAt(at), window > 0);
      if (position === UNKNOWN) return undefined;
      if (position === 0) continue;
      last = ((last << BITS) | position) & Math.abs(window);
      if (last > Math.abs(window) >> BITS) keys.push(window > 0 ? last : -last);
    }
  }
  return keys;
}

/** From 1, among the digits or the letters. Zero for any other character. */
function positionOf(code: number, isOfDigits: boolean): number {
  const position = isOfDigits ? code - ZERO + 1 : (code | 32) - A + 1;
  if (position >= 1 && position <= (isOfDigits ? 10 : 26)) return position;
  return isDisguise(code) || (code > LAST_ASCII && !isOfDigits) ? UNKNOWN : 0;
}

function bitOf(run: number): number {
  return 2 << (((Math.imul(run, 0x9e3779b1) >>> 17) * 29) >> 15);
}

function letterKeyOf(value: string, maxChars: number): number {
  let key = 0;
  for (let at = 0, count = 0; at < value.length && count < maxChars; at++) {
    const code = value.charCodeAt(at);
    if (code > LAST_ASCII || isDisguise(code)) break;
    const letter = (code | 32) - A + 1;
    if (letter < 1 || letter > 26) continue;
    key = (key << BITS) | letter;
    count++;
  }
  return key;
}

/** The start of an escape, or a full-width digit. */
function isDisguise(code: number): boolean {
  return (
    code === PERCENT ||
    code === BACKSLASH ||
    (code >= FULL_WIDTH_ZERO && code <= FULL_WIDTH_ZERO + 9)
  );
}
