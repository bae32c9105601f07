/** One value that a written number may mean. */
export interface Reading {
  /** In a form that keeps every digit, such as `1234.50e3`. */
  value: string;
  /** How far from it a value may be, and still be written this way. */
  tolerance: number;
}

/** The powers of ten that a word after a number may stand for. The number may also be meant as it is. */
const SCALES: [words: string, powers: number[]][] = [
  ['%|％|percentage points?|per ?cent|pp|个百分点', [-2]],
  ['‰', [-3]],
  ['basis points?|bps?|个基点', [-2, -4]],
  ['trillions?|tn|T|万亿', [12]],
  ['billions?|bn|B|Mrd|十亿', [9]],
  ['亿|億', [8]],
  ['crores?|千万', [7]],
  ['millions?|Millionen|Million|Mio|mn|MM|M|m|百万', [6]],
  ['lakhs?', [5]],
  ['万|萬', [4]],
  ['thousands?|k|K|千', [3]],
];
export const SCALE_WORDS = SCALES.map(([words]) => words).join('|');
const POWERS = SCALES.map(([words, powers]) => [new RegExp(`^(${words})$`), powers] as const);

const WITH_DECIMAL_POINT = /^(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?$/;
const WITH_DECIMAL_COMMA = /^(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?$/;
/** A round number stands for nothing further off than this share of it. */
const MOST_ROUNDING = 0.05;

export interface Written {
  digits: string;
  exponent?: string;
  scale?: string;
  /** It follows a word such as "about". */
  isHedged?: boolean;
}

/** Nothing if the digits are no single number, as in `1,2,3`. */
export function readingsOf({ digits, exponent, scale = '', isHedged }: Written): Reading[] {
  const joined = digits.replace(/[^\d.,]/g, '');
  const plain = [
    ...(WITH_DECIMAL_POINT.test(joined) ? [joined.replaceAll(',', '')] : []),
    ...(WITH_DECIMAL_COMMA.test(joined) ? [joined.replaceAll('.', '').replace(',', '.')] : []),
  ];
  const powers = [0, ...(POWERS.find(([words]) => words.test(scale))?.[1] ?? [])];
  const mayBeRound = isHedged || (/[1-9].*[1-9]/.test(digits) && digits.length > 4);

  return [...new Set(plain)].flatMap((number, place) =>
    powers.map((power) => {
      const shift = power + Number(exponent ?? 0);
      // `1,234` is a thousand times `1.234`, so the rarer convention must match exactly.
      const tolerance = place > 0 ? 0 : toleranceOf(number, mayBeRound) * 10 ** shift;
      return { value: `${number}e${shift}`, tolerance };
    }),
  );
}

function toleranceOf(number: string, mayBeRound: boolean): number {
  const [whole = '', fraction = ''] = number.split('.');
  const lastPlace = 0.5 * 10 ** -fraction.length;
  if (fraction || !mayBeRound) return lastPlace;
  const zeros = whole.length - whole.replace(/0+$/, '').length;
  return Math.max(lastPlace, Math.min(0.5 * 10 ** zeros, Number(whole) * MOST_ROUNDING));
}
