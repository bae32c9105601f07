// Keeps a spreadsheet from running the text in a CSV file, by the rules of Python's _inert_csv.py.

import { invalid } from './errors.js';

const SAMPLE_CHARS = 65_536;
const SEPARATORS = ['\t', ';', ',', '|'];
const QUOTED = '"[^"]*(?:""[^"]*)*"';
const SIGN = '[=+\\-@＝＋－＠]';
const FORMULA = new RegExp(`^\\s*${SIGN}`);
const NUMBER =
  /^\s*(?:-+|-inf(?:inity)?|(?!\+\d{7,}$)[+-][$€£¥]?[\d.,]+(?:(?<=\d)e[+-]?\d+)?\s?[%$€£¥]?|-\d{1,3}(?:[ '\xa0\u202f]\d{3})+(?:[.,]\d+)?)\s*$/i;

/** CSV has no types, so text that would run gets a leading apostrophe. */
export function disarm(text: string): string {
  if (text.startsWith('\uFEFF')) return `\uFEFF${disarm(text.slice(1))}`;
  const separator = separatorOf(text);
  const others = ',;\t'.replace(separator, '');
  const [inside, blank] = [`[^${separator}\\r\\n]`, `[^\\S${separator}\\r\\n]`];
  const field = `(?<!${inside})(?:(${QUOTED})|(?=${blank}*${SIGN}))(${inside}*)`;
  // A spreadsheet splits at its own country's separator, which may not be the file's.
  const afterOther = `([${others}]"*)(?==|[+\\-@][^${others}(|\\r\\n]*[^\\s${others}][(|])`;
  return text
    .replace(new RegExp(field, 'g'), disarmField)
    .replace(new RegExp(afterOther, 'g'), "$1'");
}

/** In any encoding but UTF-16, the separators and signs are single ASCII bytes. */
export function disarmBytes(bytes: Uint8Array): Uint8Array {
  if (bytes.subarray(0, 4).includes(0) || (bytes[0] ?? 0) >= 0xfe) {
    throw invalid('A .csv file in UTF-16 can be saved only from Python.');
  }
  const text = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  const [, mark = '', body = ''] = /^(\xef\xbb\xbf)?(.*)$/s.exec(text) ?? [];
  return Uint8Array.from(mark + disarm(body), (char) => char.charCodeAt(0));
}

function disarmField(field: string, quoted: string | undefined = '', bare: string): string {
  const value = quoted.slice(1, -1).replaceAll('""', '"') + bare;
  if (!FORMULA.test(value) || NUMBER.test(value)) return field;
  return `${quoted.slice(0, 1)}'${quoted.slice(1)}${bare}`;
}

function separatorOf(text: string): string {
  const lines = text.slice(0, SAMPLE_CHARS).replace(new RegExp(QUOTED, 'g'), '').split('\n');
  if (lines.length > 1 && !lines.at(-1)) lines.pop();
  const count = (mark: string): number => lines.filter((line) => line.includes(mark)).length;
  const inHeading = SEPARATORS.filter((mark) => lines[0]?.includes(mark));
  const score = (mark: string): number => count(mark) + (inHeading.includes(mark) ? 0.5 : 0);
  const commonest = SEPARATORS.reduce((best, mark) => (score(mark) > score(best) ? mark : best));
  return inHeading.length > 0 || count(commonest) >= lines.length / 2 ? commonest : ',';
}
