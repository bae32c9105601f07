import type { Question } from './suite.js';

/** Not the digits of a code such as MAT-0042, nor those of a date. */
const NUMBER =
  /(?<![\d.A-Za-z_]|[\dA-Za-z]-)-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?![\d]|-\d)/g;

/** An answer that lists a whole table holds the right value by chance. */
const MAX_OTHER_NUMBERS = 12;

/** Whether the answer states every expected value. Repeating the question does not count. */
export function isRight(
  { question, answer: expected, tolerance }: Question,
  answer: string,
): boolean {
  const asked = numbersIn(question);
  const stated = numbersIn(answer);
  if (new Set(stated).difference(new Set(asked)).size > MAX_OTHER_NUMBERS + expected.length) {
    return false;
  }
  return expected.every((value) => {
    if (typeof value === 'string') return hasPhrase(answer, value);
    const margin = (tolerance ?? halfOfLastPlace(value)) + Number.EPSILON * Math.abs(value);
    const fits = (number: number): boolean => Math.abs(number - value) <= margin;
    return stated.filter(fits).length > asked.filter(fits).length;
  });
}

function numbersIn(text: string): number[] {
  const plain = text.normalize('NFKC').replaceAll('−', '-');
  return Array.from(plain.matchAll(NUMBER), ([digits]) => Number(digits.replaceAll(',', '')));
}

/** A whole number, such as a count, must be exact. */
function halfOfLastPlace(value: number): number {
  const places = String(value).split('.')[1]?.length;
  return places ? 0.5 / 10 ** places : 0;
}

function hasPhrase(text: string, phrase: string): boolean {
  const simplified = (words: string): string =>
    words.normalize('NFKC').toLowerCase().replace(/\s+/g, ' ').trim();
  const wanted = RegExp.escape(simplified(phrase));
  return new RegExp(`(?<![a-z\\d])${wanted}(?![a-z\\d])`).test(simplified(text));
}
