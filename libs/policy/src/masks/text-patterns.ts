import type { TextPattern } from '@bx/config';

export interface Span {
  pattern: TextPattern;
  start: number;
  end: number;
}

interface Finder {
  /** Each starts at a boundary or has a bounded length, which keeps the search linear. */
  shapes: RegExp[];
  /** Judges a candidate's letters and digits. */
  isValid?: (compact: string) => boolean;
}

const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}\d`;
const LOCAL_PART = String.raw`(?<![${LETTER}_.%+'-])[${LETTER}_.%+'-]+|\p{sc=Han}{1,4}`;
const DOMAIN = String.raw`(?:[${LETTER}-]{1,63}\.){1,8}[${LETTER}]{2,24}`;
const CN_MOBILE =
  /(?<!\d)(?:(?:\+|00)?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}(?!\d|\.\d{1,6}(?!\d))/g;

const FINDERS: Record<TextPattern, Finder> = {
  email: {
    shapes: [new RegExp(`(?:${LOCAL_PART})(?:@|%40)${DOMAIN}`, 'gu')],
    // `bolt@1.25` is a price.
    isValid: (compact) => /\D$/.test(compact),
  },
  phone: {
    shapes: [
      /\+\d(?:[ .()-]{0,2}\d){7,14}(?!\d)/g,
      /(?<!\d)(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}(?!\d)/g,
      /(?<![\d.-])(?:\(0\d{1,4}\) ?|0\d{1,4}[ /-])\d{3,4}[ -]?\d{3,4}(?!\d)/g,
      /(?<!\d)0\d(?:[ .]\d\d){4}(?!\d)/g,
      CN_MOBILE,
    ],
  },
  card: {
    shapes: [/(?<!\d)(?<!\d\.)[2-6]\d{3}(?:[ .-]?\d){9,15}(?!\d)/g],
    isValid: (digits) => digits.length >= 13 && passesLuhn(digits),
  },
  iban: {
    shapes: [/[A-Z]{2}\d\d(?:[ -]?[A-Z\d]){11,30}/gi],
    isValid: (compact) => compact.length >= 15 && passesMod97(compact),
  },
  cn_id: {
    shapes: [
      /(?<!\d)[1-8]\d{5}[ -]?(?:19|20)\d\d[ -]?(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])[ -]?\d{3}[\dXx](?!\d)/g,
    ],
  },
  cn_mobile: { shapes: [CN_MOBILE] },
};

/** Every pattern needs an at sign or eight digits; an IBAN may have letters among its digits. */
const MAY_MATCH = /[@＠]|%40|(?:[\d０-９][^\d０-９]{0,16}){7}[\d０-９]/;
const ISO_TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)?)?$/;
/** Tokens, UUIDs and hashes, in which digits line up by chance. */
const OPAQUE =
  /tok1[\da-f]{4}_[\da-f]{16}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![\da-f])(?=\d*[a-f])[\da-f]{32,}/gi;
const LOOK_ALIKES = /[\uff01-\uff5e\u00a0\u2007\u2009\u202f\u3000\u2010-\u2015]/g;

/** Where a text holds any of the patterns, by start. Spans may overlap. */
export function findPatterns(text: string, patterns: TextPattern[]): Span[] {
  if (!MAY_MATCH.test(text) || ISO_TIME.test(text)) return [];
  const plain = text.replace(LOOK_ALIKES, toAscii);
  const numbers = plain.replace(OPAQUE, (opaque) => '#'.repeat(opaque.length));
  return patterns
    .flatMap((pattern) => spansOf(pattern, pattern === 'email' ? plain : numbers))
    .sort((a, b) => a.start - b.start);
}

/** Addresses in any script, and numbers in full-width digits or with odd spaces and dashes. */
const ROUGH = {
  email: String.raw`[^\s<>()",;:\\]+(?:@|＠|%40)[^\s<>()",;:\\]+[.．][^\s<>()",;:\\.0-9]{2,}`,
  number:
    '[０-９][０-９ 　－-]{7,}|[0-9a-z]+(?:[\u00a0\u2007\u2009\u202f\u3000\u2010-\u2015][0-9]+){2,}',
};

/** For a database's regular expressions. With no checksums, they match more than `findPatterns`. */
export function roughShapesOf(patterns: TextPattern[]): string[] {
  const shapes = patterns.flatMap((pattern) =>
    pattern === 'email'
      ? ROUGH.email
      : [...FINDERS[pattern].shapes.map(({ source }) => source), ROUGH.number],
  );
  return [...new Set(shapes)];
}

function spansOf(pattern: TextPattern, text: string): Span[] {
  const { shapes, isValid } = FINDERS[pattern];
  const spans: Span[] = [];
  for (const shape of shapes) {
    shape.lastIndex = 0;
    for (let match; (match = shape.exec(text));) {
      const length = isValid ? validLength(match[0], isValid) : match[0].length;
      if (length > 0) spans.push({ pattern, start: match.index, end: match.index + length });
      // A number just before the real one may have been taken for its start.
      if (pattern !== 'email') shape.lastIndex = match.index + 1;
    }
  }
  return spans;
}

/** A candidate may run on into what follows it, so its last groups are dropped in turn. */
function validLength(candidate: string, isValid: (compact: string) => boolean): number {
  const cuts = [...candidate.matchAll(/[ .-]/g)].map(({ index }) => index);
  const lengths = [candidate.length, ...cuts.reverse()];
  return lengths.find((length) => isValid(candidate.slice(0, length).replace(/[ .-]/g, ''))) ?? 0;
}

function passesLuhn(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, index) => Number(digit) * (1 + (index % 2)));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function passesMod97(iban: string): boolean {
  let remainder = 0;
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = parseInt(character, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return remainder === 1;
}

/** One character for one, so that positions hold in the original. */
function toAscii(character: string): string {
  if (/\s/.test(character)) return ' ';
  return character >= '\uff01' ? String.fromCharCode(character.charCodeAt(0) - 0xfee0) : '-';
}
