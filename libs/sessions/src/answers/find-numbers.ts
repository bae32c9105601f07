import { type Reading, readingsOf, SCALE_WORDS } from './number-readings.js';

export interface Mention {
  start: number;
  end: number;
  sign?: 1 | -1;
  readings: Reading[];
  /** What it is if its commas or spaces separate numbers, and do not group digits. */
  parts: Mention[];
}

const SPACED = String.raw`[1-9]\d{0,2}(?: \d{3})+(?!\d)(?:[.,]\d+)?`;
const JOINED = String.raw`\d+(?:[.,]\d+|['’\u00a0\u202f\u2009]\d{3}(?!\d))*|(?<![\p{L}\d.)])\.\d+`;
const NUMBER = new RegExp(
  String.raw`(?:(?<![\p{sc=Latin}\d%)|-])(?<sign>[-+−])[$€£¥￥]?)?(?<digits>${SPACED}|${JOINED})` +
    String.raw`(?:[eE](?<exponent>[-+]?\d{1,3})(?!\d))?` +
    String.raw`(?:[ \u00a0\u202f]?(?<scale>${SCALE_WORDS})(?!\p{sc=Latin}))?`,
  'gu',
);
const HEDGE =
  /(about|around|roughly|approx(imately|\.)?|nearly|almost|over|under|than|some|[~≈约近]|超过)[\s*$€£¥￥]*$/i;
const HEDGE_REACH = 24;
const MAX_DIGITS = 100;

/** Every number in a text, with all that it may mean. */
export function findNumbers(text: string, offset = 0): Mention[] {
  return [...text.matchAll(NUMBER)].flatMap((match) => {
    const { sign, digits = '', exponent, scale } = match.groups ?? {};
    const isHedged = HEDGE.test(text.slice(Math.max(0, match.index - HEDGE_REACH), match.index));
    const readings =
      digits.length > MAX_DIGITS ? [] : readingsOf({ digits, exponent, scale, isHedged });
    const start = offset + match.index;

    const separator = digits.includes(' ') ? ' ' : ',';
    const parts = digits.includes(separator)
      ? [...match[0].matchAll(separator === ' ' ? /[^ ]+/g : /[^,]+/g)].flatMap((part) =>
          findNumbers(part[0], start + part.index),
        )
      : [];
    if (readings.length === 0) return parts;
    const end = start + match[0].length;
    return { start, end, sign: sign ? (sign === '+' ? 1 : -1) : undefined, readings, parts };
  });
}
