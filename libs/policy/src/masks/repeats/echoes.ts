import { type Json, scalarText } from '@bx/contract';
import { TOKEN_SHAPE } from '../../tokens/tokenizer.js';
import { lettersOf } from './letters.js';
import { numbersIn, readingsOfValue, type WrittenNumber } from './numbers.js';

/** From this length a value is looked for inside longer words too. */
export const DISTINCTIVE_CHARS = 8;
const MASKED = new RegExp(String.raw`${TOKEN_SHAPE}|\[\*{3}.{4}\]|^\*{3}.{4}$`, 'g');

export interface Echo<Source> {
  start: number;
  end: number;
  source: Source;
  context?: WrittenNumber['context'];
}

/** Finds known values in text that repeats them: in any case, spacing, escapes or number format. */
export class Echoes<Source> {
  private readonly numbers = new Map<string, Source>();
  private readonly words = new Map<string, Source>();
  private readonly lengths = new Map<number, Set<number>>();
  /** Values that are mostly signs, such as some passwords. */
  private readonly literals = new Map<string, Source>();

  /** `merge` is given the source of an earlier value that is written the same. */
  add(value: Json, merge: (earlier?: Source) => Source): void {
    const text = scalarText(value);
    const put = (map: Map<string, Source>, key: string): void =>
      void map.set(key, merge(map.get(key)));
    const readings = readingsOfValue(text);
    for (const reading of readings) put(this.numbers, reading);

    const { letters } = lettersOf(text);
    // A long run of digits may be an account's number, which is grouped in any way.
    if (readings.length > 0 && (letters.length < DISTINCTIVE_CHARS || /[.,]/.test(text))) return;
    if (letters.length < 2 || letters.length * 2 < text.length) {
      if (text.trim() !== '') put(this.literals, text);
      return;
    }
    put(this.words, letters);
    const index = indexAt(letters, 0);
    this.lengths.set(index, (this.lengths.get(index) ?? new Set<number>()).add(letters.length));
  }

  find(text: string): Echo<Source>[] {
    const open = text.replace(MASKED, (masked) => '\0'.repeat(masked.length));
    return [...this.findNumbers(open), ...this.findWords(open), ...this.findLiterals(open)];
  }

  private findNumbers(text: string): Echo<Source>[] {
    return (this.numbers.size > 0 ? numbersIn(text) : []).flatMap(({ reading, ...place }) => {
      const source = this.numbers.get(reading);
      return source === undefined ? [] : { ...place, source };
    });
  }

  private findWords(text: string): Echo<Source>[] {
    if (this.words.size === 0) return [];
    const { letters, starts, ends } = lettersOf(text);
    const isBreak = (at: number): boolean =>
      starts[at] !== ends[at - 1] || !/^[a-z\d]{2}$/.test(letters.slice(at - 1, at + 1));

    const echoes: Echo<Source>[] = [];
    for (let at = 0; at < letters.length; at++) {
      const lengths = this.lengths.get(indexAt(letters, at));
      if (!lengths) continue;
      for (const length of lengths) {
        const word = letters.slice(at, at + length);
        const source = word.length === length ? this.words.get(word) : undefined;
        if (source === undefined) continue;
        const isApart = length >= DISTINCTIVE_CHARS || (isBreak(at) && isBreak(at + length));
        if (!isApart) continue;
        echoes.push({ start: starts[at] ?? 0, end: ends[at + length - 1] ?? 0, source });
      }
    }
    return echoes;
  }

  private findLiterals(text: string): Echo<Source>[] {
    const echoes: Echo<Source>[] = [];
    for (const [literal, source] of this.literals) {
      for (let at = text.indexOf(literal); at >= 0; at = text.indexOf(literal, at + 1)) {
        const end = at + literal.length;
        if (!/[A-Za-z\d]/.test(text.charAt(at - 1) + text.charAt(end))) {
          echoes.push({ start: at, end, source });
        }
      }
    }
    return echoes;
  }
}

/** Replaces each echo for which `shown` has a text. Echoes that overlap become one. */
export function replaceEchoes<Source>(
  text: string,
  echoes: Echo<Source>[],
  shown: (echo: Echo<Source>) => string | undefined,
): string {
  let [result, position] = ['', 0];
  for (const echo of echoes.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const replacement = echo.end > position ? shown(echo) : undefined;
    if (replacement === undefined) continue;
    if (echo.start >= position) result += text.slice(position, echo.start) + replacement;
    position = echo.end;
  }
  return result + text.slice(position);
}

/** Values are found by their first two letters, so that thousands cost no more than one. */
function indexAt(letters: string, at: number): number {
  return (letters.charCodeAt(at) << 14) ^ letters.charCodeAt(at + 1);
}
