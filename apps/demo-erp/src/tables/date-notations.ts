import type { Notation } from './notation.js';

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const TIME = /^[T ]([01]?\d|2[0-3])(:[0-5]\d)(:[0-5]\d(?:\.\d+)?)?(Z|[+-][01]\d:[0-5]\d)?$/;

export const YEAR_FIRST = dateNotation(
  'the year first',
  /^(?<year>\d{4})[-/.年](?<month>\d\d?)[-/.月](?<day>\d\d?)日?/,
);
export const DAY_FIRST = dateNotation(
  'the day first',
  /^(?<day>\d\d?)[-/.](?<month>\d\d?)[-/.](?<year>\d{4})/,
);
export const MONTH_FIRST = dateNotation(
  'the month first',
  /^(?<month>\d\d?)[-/](?<day>\d\d?)[-/](?<year>\d{4})/,
);
export const MONTH_NAMED = dateNotation(
  'the month named',
  /^(?<day>\d\d?)[- ](?<month>[a-z]{3})[- ](?<year>\d{4})/i,
);

function dateNotation(name: string, pattern: RegExp): Notation {
  return {
    kind: 'date',
    name,
    read(text) {
      const match = pattern.exec(text);
      if (!match?.groups) return undefined;

      const date = isoDate(match.groups);
      const rest = text.slice(match[0].length);
      if (date === undefined || rest === '') return date;

      const [, hour, minutes, seconds = ':00', zone = ''] = TIME.exec(rest) ?? [];
      return hour && `${date}T${hour.padStart(2, '0')}${minutes}${seconds}${zone}`;
    },
  };
}

function isoDate({ year = '', month = '', day = '' }: Record<string, string>): string | undefined {
  const monthNumber = Number(month) || MONTHS.indexOf(month.toLowerCase()) + 1;

  // Date rolls 30 February over into March, which gives an impossible date away.
  const date = new Date(Date.UTC(Number(year), monthNumber - 1, Number(day)));
  if (date.getUTCMonth() !== monthNumber - 1) return undefined;

  return `${year}-${String(monthNumber).padStart(2, '0')}-${day.padStart(2, '0')}`;
}
