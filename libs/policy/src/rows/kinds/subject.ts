import type { Operation } from '../../operation.js';
import { isNoun, isPlural, PREPOSITIONS, wordsOf } from './vocabulary.js';

/** Nouns that name one thing, as `purchase order` does. The last is its head. */
export type Phrase = string[];

/** What an operation's name, path and tables say that it is about. */
export interface Subject {
  words: string[];
  /** Everything that it names. */
  phrases: Phrase[];
  /** What it returns or acts on: the lines, in `/orders/{id}/lines` and `get_lines_for_order`. */
  targets: Phrase[];
  /** The records that its path goes through: the order, in `/orders/{id}/lines`. */
  owners: Phrase[];
  /** A target is named in the plural, as the collection of a kind is. */
  isPlural: boolean;
}

export function subjectOf(
  { name, path = '', tables = [] }: Operation,
  wordsIn: (text: string) => string[] = wordsOf,
): Subject {
  const own = wordsIn(name.slice(name.indexOf('.') + 1));
  const named = phrasesIn(own);

  const [segments, owners] = [segmentsOf(path), segmentsOf(ownersIn(path))].map((texts) =>
    texts.map(wordsIn),
  ) as [string[][], string[][]];
  const inPath = spoken(segments.flatMap(phrasesIn));
  const lastInPath = spoken(segments.map((words) => phrasesIn(words)[0])).at(-1);
  const inTables = spoken(tables.map((table) => nounsIn(wordsIn(table))));
  const targets = spoken([lastInPath, named[0], inTables[0]]);
  return {
    words: [...own, ...segments.flat()],
    phrases: spoken([...named, ...inPath, ...inTables]),
    targets,
    isPlural: targets.some((target) => isPlural(`${name} ${path}`, headOf(target))),
    owners: spoken(owners.map(nounsIn)),
  };
}

export function headOf(phrase: Phrase): string {
  return phrase.at(-1) ?? '';
}

/** What is named, and then how it is chosen: `deals` and `customer`, in `deals-by-customer`. */
function phrasesIn(words: string[]): Phrase[] {
  const end = words.findIndex((word, place) => place > 0 && PREPOSITIONS.has(word));
  return (end < 0 ? [words] : [words.slice(0, end), words.slice(end)]).map(nounsIn);
}

function nounsIn(words: string[]): Phrase {
  return words.filter(isNoun);
}

function spoken(phrases: (Phrase | undefined)[]): Phrase[] {
  return phrases.filter((phrase): phrase is Phrase => !!phrase?.length);
}

/** Without parameters, and without OData's keys in brackets. */
function segmentsOf(path: string): string[] {
  return path.replace(/\([^)]*\)|\{[^}]*\}/g, '').split('/');
}

/** Up to the last parameter after which the path goes on to something else. */
function ownersIn(path: string): string {
  return /^.*\}(?='?\)?\/[^{])/.exec(path)?.[0] ?? '';
}
