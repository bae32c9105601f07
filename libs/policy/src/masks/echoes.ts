import { type Json, scalarText } from '@bx/json';

/** From this length a value is looked for inside longer words too, and however it is spaced. */
const DISTINCTIVE_CHARS = 8;
/** Enough to recognise a value by, and short enough to compile. */
const MAX_LOOSE_CHARS = 200;

/** Finds known values in text that repeats them: in any case, respaced, escaped or URL-encoded. */
export class Echoes {
  private readonly exact = new Map<string, string>();
  private readonly searches: { search: RegExp | string; replacement: string }[];

  /** Values under `minChars` are left alone: they cannot be told from other data. */
  constructor(values: (readonly [value: Json, replacement: string])[], minChars: number) {
    for (const [value, replacement] of values) {
      const text = value === null ? '' : scalarText(value);
      if (text.length >= minChars) this.exact.set(text, replacement);
    }
    this.searches = [...this.exact]
      .sort(([a], [b]) => b.length - a.length)
      .flatMap(([text, replacement]) =>
        searchesFor(text).map((search) => ({ search, replacement })),
      );
  }

  replace(text: string): string {
    return this.searches.reduce(
      (result, { search, replacement }) => result.replaceAll(search, replacement),
      text,
    );
  }

  replaceWhole(value: Json): string | undefined {
    return this.exact.get(scalarText(value));
  }
}

function searchesFor(text: string): (RegExp | string)[] {
  const forms = [text, JSON.stringify(text).slice(1, -1), encodeURIComponent(text.toWellFormed())];
  if (text.length > MAX_LOOSE_CHARS) return forms;

  const sources = [...new Set(forms)].map((form) => form.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'));
  if (text.length < DISTINCTIVE_CHARS) {
    return [new RegExp(`(?<![A-Za-z\\d])(?:${sources.join('|')})(?![A-Za-z\\d])`, 'giu')];
  }
  const characters = text.match(/[\p{L}\p{N}]/gu) ?? [];
  if (characters.length >= DISTINCTIVE_CHARS) sources.push(characters.join('[^\\p{L}\\p{N}]{0,2}'));
  return [new RegExp(sources.join('|'), 'giu')];
}
