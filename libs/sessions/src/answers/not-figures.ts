const MONTH =
  '(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)';
const NUMBER_ENDS = String.raw`(?![.,]?\d|%)`;
const CURRENCIES = 'USD|EUR|GBP|CNY|RMB|JPY|CHF|HKD|INR|AUD|CAD|SGD|Rs';

const DATES_AND_TIMES = [
  /(?<!\d)(?:19|20)\d\d([-/])[01]?\d(?:\1[0-3]?\d)?(?![.,]?\d)/g,
  /(?<![\d.])[0-3]?\d([./-])[0-3]?\d\1(?:19|20)?\d\d(?![.,]?\d)/g,
  /(?<![\d.])[0-2]?\d:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?!\d)/g,
  /(?<![\d.])(?:\d{4} ?年|[01]?\d ?月(?: ?[0-3]?\d ?[日号])?)/g,
  new RegExp(
    String.raw`(?:(?<![\d.,])[0-3]?\d(?:st|nd|rd|th)? )?\b${MONTH}\b\.?` +
      String.raw`(?: [0-3]?\d(?:st|nd|rd|th)?${NUMBER_ENDS})?(?:,? (?:19|20)\d\d${NUMBER_ENDS})?`,
    'g',
  ),
];
const UUID = /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi;

const LABELS = [
  /^ *```(?:python|py|javascript|js|typescript|ts|sql|sh|bash)\b[^]*?^ *```/gim,
  /\bhttps?:\/\/[^\s)>"]+|\]\([^\s)]+\)/g,
  UUID,
  /\b\d+(?:st|nd|rd|th)\b|第 ?\d+/g,
  // Q3, PO-1042 and report_2.xlsx are names, but USD120 and 1e6 are amounts.
  new RegExp(
    String.raw`(?<![\w-])(?!(?:${CURRENCIES})\d)[A-Za-z][A-Za-z_]*(?:-[A-Za-z]+)*-?\d[\w-]*(?:\.\d+)*`,
    'g',
  ),
];
const ITEM_NUMBER = /^[ #>*|]*(\d{1,3})(?:[.)]\** +\S|、| *\|)/gm;

/** An answer with its dates, names, links, code and list numbers blanked out. No offset moves. */
export function withOnlyFigures(answer: string): string {
  const unnumbered = withoutItemNumbers(withPlainDigits(answer));
  return [...LABELS, ...DATES_AND_TIMES].reduce(
    (text, pattern) => text.replace(pattern, blank),
    unnumbered,
  );
}

/** An output without the parts of its dates and ids, which would vouch for any small number. */
export function withOnlyEvidence(output: string): string {
  const keepYear = (date: string): string =>
    date.replace(/\d+|\D/g, (part) => (/^(19|20)\d\d$/.test(part) ? part : blank(part)));
  return DATES_AND_TIMES.reduce(
    (text, pattern) => text.replace(pattern, keepYear),
    withPlainDigits(output).replace(UUID, blank),
  );
}

/** Only numbers that count up from 1 are taken to number a list or the rows of a table. */
function withoutItemNumbers(text: string): string {
  let previous = 0;
  return text.replace(ITEM_NUMBER, (opening, digits: string) => {
    if (Number(digits) !== 1 && Number(digits) !== previous + 1) return opening;
    previous = Number(digits);
    return opening.replace(digits, blank);
  });
}

function withPlainDigits(text: string): string {
  return text.replace(/[０-９]/g, (digit) => digit.normalize('NFKC'));
}

function blank(text: string): string {
  return '¤'.repeat(text.length);
}
