import { BUSINESS_WORDS } from './business-words.js';

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]+/gu;
const FILLERS = new Set('a all an and by for from in is me my of on or the to with'.split(' '));

const MEANINGS = BUSINESS_WORDS.flatMap(([meaning, ...words]) =>
  words.map((word) => ({ word, terms: meaning.split(' ').map(stem) })),
);
export const SYNONYMS = new Map(MEANINGS.map(({ word, terms }) => [stem(word), terms]));
const CHINESE = MEANINGS.filter(({ word }) => /\p{sc=Han}/u.test(word));

/** What a text is found by: stems of its words, and pairs of its Chinese characters. */
export function termsOf(text: string): string[] {
  const normal = text.normalize('NFKC');
  const words = normal
    .replace(UNSPACED, ' ')
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, ' ')
    .toLowerCase()
    .split(/[^\p{L}\p{M}\p{N}]+/u)
    .filter((word) => word && !FILLERS.has(word))
    .map(stem);
  const runs = normal.match(UNSPACED) ?? [];
  return [
    ...words.flatMap((word) => SYNONYMS.get(word) ?? word),
    ...runs.flatMap(characterPairs),
    ...runs.flatMap(translations),
  ];
}

function stem(word: string): string {
  return word.replace(/(?<=\p{L}{3})(ies|ing|ed|es|(?<![su])s|e|y)$/u, '');
}

/** Pairs need no dictionary, so they also match a business's own words. */
function characterPairs(run: string): string[] {
  const characters = [...run];
  if (characters.length === 1) return characters;
  return characters.slice(1).map((second, index) => `${characters[index]}${second}`);
}

function translations(run: string): string[] {
  return CHINESE.filter(({ word }) => run.includes(word)).flatMap(({ terms }) => terms);
}
