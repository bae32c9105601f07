import type { Notation } from './notation.js';

// No leading zero or plus sign: those mark codes and phone numbers. 12E3 is a code too.
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+(?:e\d{1,3})?|(?:\.\d+)?e[+-]\d{1,3})?$/i;

// (45.25) and 45.25- are accountants' negatives. Without decimals they could be codes.
const LEDGER_NEGATIVE = /^\((\d.*[.,]\d+)\)$|^(\d.*[.,]\d+)-$/;

export const DECIMAL_POINT = numberNotation('a decimal point', '.', ',');
export const DECIMAL_COMMA = numberNotation('a decimal comma', ',', '.');

function numberNotation(name: string, decimalMark: string, groupMark: string): Notation {
  const grouped = new RegExp(
    `^-?[1-9]\\d{0,2}(?:[${groupMark}'’\u00A0\u202F]\\d{3})+(?:[${decimalMark}]\\d+)?$`,
  );

  return {
    kind: 'number',
    name,
    read(text) {
      if (decimalMark === '.' && PLAIN_NUMBER.test(text)) return text;

      const signed = toAscii(text).replace(LEDGER_NEGATIVE, '-$1$2');
      const bare = grouped.test(signed)
        ? signed.replace(/[^\d-]/g, (mark) => (mark === decimalMark ? mark : ''))
        : signed;
      if (bare.includes(groupMark)) return undefined;

      const digits = bare.replace(decimalMark, '.').replace(/(?<=^-?)\./, '0.');
      return PLAIN_NUMBER.test(digits) ? digits : undefined;
    },
  };
}

/** Replaces the typographic minus and full-width forms. NFKC on everything would read 10² as 102. */
function toAscii(text: string): string {
  return text.replace('−', '-').replace(/[\uFF01-\uFF5E]/g, (wide) => wide.normalize('NFKC'));
}
