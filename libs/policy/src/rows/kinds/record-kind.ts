import { plainName } from '../../field-names.js';
import { connectorOf, declaredFields, type Operation, requiredNames } from '../../operation.js';
import { type KnownKinds, readsOneRecord } from './known-kinds.js';
import { headOf, type Phrase, subjectOf } from './subject.js';
import { IDENTIFIERS, isNoun, PARTS, PREPOSITIONS, SUMMARIES, wordsOf } from './vocabulary.js';

/** `last_order_id` is a fact about its own record, which does not belong to that order. */
export const POINTERS = /^(last|latest|first|next|default|max|min)$/;
const MIN_FIELDS_OF_A_SHAPE = 4;
const MOST = 0.8;
const MAX_WORD_CHARS = 40;
const MAX_REMEMBERED = 10_000;

/** What a field's name says that it holds: `orders`, `order_id` or `order_count`. */
export type Holding = 'records' | 'id' | 'figure' | 'nothing';

/** A kind of record, such as orders, as the operations that a rule names describe it. */
export class RecordKind {
  /** Every field that its reads declare, by its plain name. */
  readonly fields: Set<string>;
  /** The read that shows one such record. */
  readonly getter: Operation | undefined;
  private readonly byHead: Map<string, Phrase[]>;
  /** Every noun of its operations. They tell an order's lines from an invoice's. */
  private readonly context: Set<string>;
  private readonly shapes: Set<string>[];
  private readonly isKnown: boolean;
  private lastShape: { question: string; answer: boolean } | undefined;
  private readonly holdings = new Map<string, Holding>();

  constructor(
    examples: Operation[],
    private readonly known: KnownKinds,
    catalog: Operation[],
  ) {
    const reads = examples.filter(({ effect }) => effect === 'read');
    const telling = reads.length > 0 ? reads : examples;
    const subjects = telling.map((example) => subjectOf(example));
    const targets = subjects.flatMap((subject) => subject.targets);
    this.byHead = Map.groupBy(targets, headOf);
    this.context = new Set(subjects.flatMap(({ phrases }) => phrases.flat()));
    this.isKnown = telling.some(({ name }, place) =>
      subjects[place]?.targets.some((target) => known.has(connectorOf(name), target)),
    );
    this.shapes = reads.map((read) => new Set(declaredFields(read).map(plainName)));
    this.fields = new Set(this.shapes.flatMap((shape) => [...shape]));
    const connectors = new Set(examples.map(({ name }) => connectorOf(name)));
    this.getter = [...reads, ...catalog].find(
      (read) => connectors.has(connectorOf(read.name)) && this.isShownBy(read),
    );
  }

  get noun(): string | undefined {
    return [...this.byHead.keys()][0];
  }

  /** Also takes `lateorders` and `orderid` apart, but not `border`. */
  readonly wordsOf = (name: string): string[] =>
    wordsOf(name).flatMap((word) => {
      const isGlue = (rest: string): boolean =>
        !!rest && (!isNoun(rest) || PARTS.has(rest) || this.context.has(rest));
      for (let cut = 2; cut < word.length - 1 && word.length <= MAX_WORD_CHARS; cut++) {
        const [start, end] = [wordsOf(word.slice(0, cut))[0] ?? '', word.slice(cut)];
        if (this.byHead.has(start) && isGlue(end)) return [start, end];
        if (this.byHead.has(end) && isGlue(start)) return [start, end];
      }
      return word;
    });

  hasHead(word: string): boolean {
    return this.byHead.has(word);
  }

  isAround(noun: string): boolean {
    return this.context.has(noun);
  }

  /** True for `orders` and `rush_orders`, but not for `work_orders` if those are another kind. */
  isCalled(connector: string, phrase: Phrase, around: string[] = phrase): boolean {
    const own = this.byHead.get(headOf(phrase));
    if (!own) return false;
    if (PARTS.has(headOf(phrase))) {
      return around.every((noun) => this.context.has(noun) || PARTS.has(noun));
    }
    if (own.some((one) => one.join() === phrase.join())) return true;
    return !this.isKnown || !this.known.has(connector, phrase);
  }

  /** `order`, and not `on_order` or `display_order`. */
  isNamedExactly(name: string): boolean {
    const words = this.wordsOf(name);
    const own = this.byHead.get(headOf(words));
    return !!own && (words.length === 1 || own.some((one) => one.join() === words.join()));
  }

  isMentionedIn(connector: string, phrase: Phrase, around?: string[]): boolean {
    return phrase.some((_noun, end) => this.isCalled(connector, phrase.slice(0, end + 1), around));
  }

  /** True of a field such as `supplier` or `billing_address`, and not of `items` or `by_customer`. */
  isAnotherKind(connector: string, field: string): boolean {
    const words = this.wordsOf(field);
    const mayBeTheirs = (word: string): boolean =>
      this.hasHead(word) || PREPOSITIONS.has(word) || word === 'item';
    return !words.some(mayBeTheirs) && this.known.has(connector, [headOf(words)]);
  }

  heldBy(connector: string, field: string): Holding {
    const key = `${connector}.${field}`;
    let holding = this.holdings.get(key);
    if (!holding) {
      holding = this.read(connector, field);
      if (this.holdings.size < MAX_REMEMBERED) this.holdings.set(key, holding);
    }
    return holding;
  }

  /** Whether these are most of the fields of such a record, with at most that share of others. */
  hasShape(fields: string[], strangers = 0): boolean {
    if (fields.length < MIN_FIELDS_OF_A_SHAPE || this.fields.size === 0) return false;
    // The rows of a list mostly have the same fields.
    const question = `${strangers} ${fields.join()}`;
    if (this.lastShape?.question === question) return this.lastShape.answer;
    const given = new Set(fields.map(plainName));
    const answer = this.shapes.some((shape) => {
      const shared = given.intersection(shape).size;
      return shared >= MOST * shape.size && given.size - shared <= strangers * given.size;
    });
    this.lastShape = { question, answer };
    return answer;
  }

  private isShownBy(read: Operation): boolean {
    if (!readsOneRecord(read)) return false;
    const [target = []] = subjectOf(read).targets;
    const isById = !!read.path || requiredNames(read).some(takesAnId);
    return isById && this.isCalled(connectorOf(read.name), target);
  }

  private read(connector: string, field: string): Holding {
    const words = this.wordsOf(field);
    const nouns = words.filter(isNoun);
    if (!this.isCalled(connector, nouns)) return 'nothing';
    if (words.some((word) => SUMMARIES.has(word))) return 'figure';

    // SAP calls an order's id `PurchaseOrder`.
    const keys = this.getter ? requiredNames(this.getter).map(plainName) : [];
    const isId = IDENTIFIERS.has(words.at(-1) ?? '') || keys.includes(plainName(field));
    if (isId) return POINTERS.test(words[0] ?? '') ? 'nothing' : 'id';
    return words.at(-1) === headOf(nouns) && words[0] !== 'sort' ? 'records' : 'nothing';
  }
}

function takesAnId(name: string): boolean {
  return IDENTIFIERS.has(wordsOf(name).at(-1) ?? '');
}
