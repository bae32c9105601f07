/** One way to write a number or a date. */
export interface Notation {
  kind: 'number' | 'date';
  name: string;
  /** The value as a JSON number or in ISO 8601; undefined if the text is written another way. */
  read(text: string): string | undefined;
}

// No leading zero or plus sign: those mark codes and phone numbers. 12E3 is a code too.
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+(?:e\d{1,3})?|(?:\.\d+)?e[+-]\d{1,3})?$/i;
const TIME = /^[T ]([01]?\d|2[0-3])(:[0-5]\d)(:[0-5]\d(?:\.\d+)?)?(Z|[+-](?:0\d|1[0-4]):[0-5]\d)?$/;

function numberNotation(name: string, decimalMark: string, groupMark: string): Notation {
  const grouped = new RegExp(
    `^-?[1-9]\\d{0,2}(?:[${groupMark}'’\u00A0\u202F]\\d{3})+(?:[${decimalMark}]\\d+)?$`,
  );

  return {
    kind: 'number',
    name,
    read(text) {
      if (decimalMark === '.' && PLAIN_NUMBER.test(text)) return text;

      const signed = text.replace('−', '-');
      const bare = grouped.test(signed)
        ? signed.replace(/[^\d-]/g, (mark) => (mark === decimalMark ? mark : ''))
        : signed;
      if (bare.includes(groupMark)) return undefined;

      const digits = bare.replace(decimalMark, '.').replace(/^(-?)\./, '$10.');
      return PLAIN_NUMBER.test(digits) ? digits : undefined;
    },
  };
}

function dateNotation(name: string, pattern: RegExp): Notation {
  return {
    kind: 'date',
    name,
    read(text) {
      const match = pattern.exec(text);
      const { year = '', month = '', day = '' } = match?.groups ?? {};
      const calendarMonth = new Date(Date.UTC(+year, +month - 1, +day)).getUTCMonth() + 1;
      if (!match || calendarMonth !== +month) return undefined;

      const date = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`;
      const rest = text.slice(match[0].length);
      if (rest === '') return date;

      const [, hour, minutes, seconds = ':00', zone = ''] = TIME.exec(rest) ?? [];
      return hour && `${date}T${hour.padStart(2, '0')}${minutes}${seconds}${zone}`;
    },
  };
}

export const DECIMAL_POINT = numberNotation('a decimal point', '.', ',');
export const YEAR_FIRST = dateNotation(
  'the year first',
  /^(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)日?/,
);

export const NOTATIONS = [
  DECIMAL_POINT,
  numberNotation('a decimal comma', ',', '.'),
  YEAR_FIRST,
  dateNotation('the day first', /^(?<day>\d\d?)[-/.](?<month>\d\d?)[-/.](?<year>\d{4})/),
  dateNotation('the month first', /^(?<month>\d\d?)[-/](?<day>\d\d?)[-/](?<year>\d{4})/),
];
