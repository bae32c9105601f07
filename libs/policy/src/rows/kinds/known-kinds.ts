import { connectorOf, type Operation, requiredNames } from '../../operation.js';
import { headOf, type Phrase, subjectOf } from './subject.js';
import { isFigureWord, MASTER_DATA, PARTS } from './vocabulary.js';

const known = new WeakMap<Operation[], KnownKinds>();

/** The things that a catalog shows to be kinds of their own, since it can read one by its id. */
export class KnownKinds {
  private readonly phrases = new Set<string>();
  private readonly heads = new Set<string>();

  private constructor(operations: Operation[]) {
    const reads = operations.filter(({ effect }) => effect === 'read');
    const lists = new Set(reads.filter((read) => requiredNames(read).length === 0).map(targetOf));
    for (const { words, targets } of reads.map((read) => subjectOf(read))) {
      if (!words.some(isFigureWord)) for (const target of targets) this.heads.add(headOf(target));
    }
    for (const read of reads.filter(readsOneRecord)) {
      // With no collection, `/tracking/{id}` could as well take the id of something else.
      if ((read.path && subjectOf(read).isPlural) || lists.has(targetOf(read)))
        this.phrases.add(targetOf(read));
    }
  }

  static of(operations: Operation[]): KnownKinds {
    let kinds = known.get(operations);
    if (!kinds) known.set(operations, (kinds = new KnownKinds(operations)));
    return kinds;
  }

  /** True for the name of anything that has a read of its own, if only a list. */
  canRead(noun: string): boolean {
    return MASTER_DATA.has(noun) || this.heads.has(noun);
  }

  has(connector: string, phrase: Phrase): boolean {
    if (phrase.length === 1 && PARTS.has(headOf(phrase))) return false;
    return MASTER_DATA.has(phrase.join(' ')) || this.phrases.has(keyOf(connector, phrase));
  }
}

export function readsOneRecord(read: Operation): boolean {
  if (read.effect !== 'read') return false;
  return read.path ? /\}'?\)?\/?$/.test(read.path) : requiredNames(read).length > 0;
}

function targetOf(read: Operation): string {
  return keyOf(connectorOf(read.name), subjectOf(read).targets[0] ?? []);
}

function keyOf(connector: string, phrase: Phrase): string {
  return [connector, ...phrase].join(' ');
}
