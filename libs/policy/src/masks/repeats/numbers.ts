// Numbers as people write them: 12345.6, 12,345.60, 12.345,60 and 12 345,60 are one.

export const CURRENCY = String.raw`\p{Sc}|[元円]|EUR|USD|GBP|CHF|CNY|RMB|JPY|INR|CAD|AUD|HKD|SGD|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|AED|[Ee]uros?|[Dd]ollars?`;

const RUN = /\d+(?:[.,'’ \u00a0\u202f]\d+)*/g;
const GROUPED = /^(\d{1,3}([.,'’ \u00a0\u202f])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?$/;
const UNGROUPED = /^(\d+)(?:[.,](\d+))?$/;
const PADDED = /^0+[1-9]\d*[.,]\d\d$/;
const AMOUNT = new RegExp(
  String.raw`^[-+(]?(?:(?:${CURRENCY})\s?)?-?(\d[\d.,'’\s]*?)\s?(?:${CURRENCY}|%)?[-)]?$`,
  'u',
);
const PLAIN = /^[1-9]\d*(?:\.\d?[1-9])?$/;
/** 773125 may be shown as 7,731.25. A shorter or a round one would match too much by chance. */
const MAY_BE_CENTS = /^[1-9]\d{4,}(?<!00)$/;
const EXPONENT = /^-?\d+(\.\d+)?e[-+]?\d{1,2}$/i;
const DATE_OR_TIME =
  /\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?/g;
const CENTS = /\d[.,]\d\d(?!\d)/;
const ANY_CURRENCY = new RegExp(CURRENCY, 'u');
const CURRENCY_BEFORE = new RegExp(String.raw`(?:${CURRENCY})\s?-?$`, 'u');
const CURRENCY_AFTER = new RegExp(String.raw`^\s?(?:${CURRENCY})`, 'u');
/** `SO-5000`, `#5000`, `A5000` */
const CODE_BEFORE = /(?:[A-Za-z#]|[A-Z]-)$/;
const CONTEXT_CHARS = 8;
const MAX_GROUPS = 7;

export interface WrittenNumber {
  start: number;
  end: number;
  /** As `readingsOf` gives it. */
  reading: string;
  /** Beside a currency or with two decimals; or joined to letters, as in a code. */
  context?: 'money' | 'code';
}

/** True of a text with a currency, or with a number that has two decimals. */
export function hasMoney(text: string): boolean {
  return ANY_CURRENCY.test(text) || CENTS.test(text);
}

/** What a whole value may mean as a number, without its sign. `1.250` has two readings. */
export function readingsOfValue(text: string): string[] {
  if (MAY_BE_CENTS.test(text)) return [text, joined(text.slice(0, -2), text.slice(-2))];
  if (PLAIN.test(text)) return [text];
  const digits = EXPONENT.test(text) ? String(Math.abs(Number(text))) : AMOUNT.exec(text)?.[1];
  if (digits === undefined) return [];
  // A system that writes 1.250 into a field means a fraction.
  const [plain] = /^\d+\.\d+$/.test(digits) ? readingsOf(digits) : [];
  if (plain === undefined) return readingsOf(digits);
  const [rounded = plain] = /^\d{3,12}\.\d{3}/.test(plain) ? readingsOf((+plain).toFixed(2)) : [];
  return [...new Set([plain, rounded])];
}

/** Every number that a text may hold. They overlap where a comma or a space may part two. */
export function numbersIn(text: string): WrittenNumber[] {
  const plain = text
    .replace(/[０-９．]/g, (character) => character.normalize('NFKC'))
    .replace(DATE_OR_TIME, (date) => '_'.repeat(date.length));
  return [...plain.matchAll(RUN)].flatMap(({ 0: run, index }) =>
    spansIn(run).flatMap(([from, to]) => {
      const [start, end] = [index + from, index + to];
      const context = contextOf(plain, start, end);
      return readingsOf(run.slice(from, to)).map((reading) => ({ start, end, reading, context }));
    }),
  );
}

function readingsOf(written: string): string[] {
  // Zeros pad a decimal in a fixed-width field. Before a whole number they make it a code.
  if (/^0\d/.test(written))
    return PADDED.test(written) ? readingsOf(written.replace(/^0+/, '')) : [];
  const [ungrouped, grouped] = [UNGROUPED.exec(written), GROUPED.exec(written)];
  const readings = [];
  if (ungrouped) readings.push(joined(ungrouped[1], ungrouped[2]));
  if (grouped) readings.push(joined(grouped[1]?.replace(/\D/g, ''), grouped[3]));
  return readings;
}

function joined(whole = '', fraction = ''): string {
  const length = [...fraction].findLastIndex((digit) => digit !== '0') + 1;
  return length > 0 ? `${whole}.${fraction.slice(0, length)}` : whole;
}

function spansIn(run: string): [number, number][] {
  const cut = readingsOf(run).length > 0 ? / /g : /[ ,]/g;
  const cuts = [-1, ...[...run.matchAll(cut)].map(({ index }) => index), run.length];
  return cuts.flatMap((before, at) =>
    cuts.slice(at + 1, at + 1 + MAX_GROUPS).map((end): [number, number] => [before + 1, end]),
  );
}

function contextOf(text: string, start: number, end: number): WrittenNumber['context'] {
  const before = text.slice(Math.max(0, start - CONTEXT_CHARS), start);
  const after = text.slice(end, end + CONTEXT_CHARS);
  if (
    CENTS.test(text.slice(start, end)) ||
    CURRENCY_BEFORE.test(before) ||
    CURRENCY_AFTER.test(after)
  )
    return 'money';
  return CODE_BEFORE.test(before) || /^[A-Za-z]/.test(after) ? 'code' : undefined;
}
