import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { plainName } from '../field-names.js';
import { leavesOf } from '../leaves.js';
import type { Watch } from './coverage.js';
import type { Holding } from './kinds/record-kind.js';
import { couldBeAnyId } from './kinds/vocabulary.js';
import { listsField, type RecordTest } from './row-rule.js';
import { columnsIn, mayBeTable } from './unjudged-tables.js';

/** OData options and the like that could forge a field, or strip it from a nested record. */
const RESHAPES: Record<string, RegExp> = {
  apply: /./,
  compute: /./,
  expand: /select|apply|compute/i,
  select: /[/(:]|\sas\s/i,
  fields: /[/(:.]|\sas\s/i,
};
const FORGES = /apply|compute|:|\sas\s/i;
const FILTER = /filter|where|query|domain|^(q|args|.{0,3}ql)$/;
const SELECTION = /^(select|fields|columns)$/;
const EXPRESSION = /filter|where|query|domain|sort|orderby|ordering|^(q|expand|.{0,3}ql)$/;
/** The first step of `orders/any(…)`, `orders.amount` or `orders($count=true)`. */
const STEP = /(?<![\p{L}_])[\p{L}_]+(?=[/.(])/gu;
/** Where a feed or a comment says what kind of record it is about. */
const NAMES_A_KIND = /(type|entity|model|table|kind|resource|object)(name)?$/i;
const NUMBERED = /(?<!\p{L})\p{L}+(?=[\s#:_-]*(id\W*)?\d)/giu;

/** Looks for one rule's records in a call, wherever they turn up. */
export class Lookout {
  private readonly tellingKeys = new Map<string, boolean>();
  private readonly keysOfOthers = new Map<string, boolean>();

  constructor(
    private readonly watch: Watch,
    readonly test: RecordTest,
    private readonly connector: string,
  ) {}

  /** Spares most values of a long list the slower `objectionTo`. */
  mayObjectTo(key: string, scalar: Json): boolean {
    if (!this.watch.refusal) return false;
    let isTelling = this.tellingKeys.get(key);
    if (isTelling === undefined) {
      isTelling = this.heldBy(key) !== 'nothing' || NAMES_A_KIND.test(key);
      this.tellingKeys.set(key, isTelling);
    }
    return isTelling || (typeof scalar === 'string' && mayBeTable(scalar));
  }

  /** The operation's own rows are of another kind. */
  get isAmongOthers(): boolean {
    const { byFields, refusal } = this.watch;
    return byFields !== 'all' && !!refusal;
  }

  /** For an error's body, where no record is the operation's own. */
  get wary(): Lookout {
    return new Lookout({ ...this.watch, byName: !this.watch.rule.via }, this.test, this.connector);
  }

  /** Whether the operation's own row, or its whole reply, is such a record after all. */
  claimsRow(row: JsonObject): boolean {
    const { byFields, refusal, kind } = this.watch;
    if (byFields === 'all') return this.test.recognises(row);
    return !!refusal && this.test.recognises(row) && kind.hasShape(Object.keys(row));
  }

  claimsNested(object: JsonObject, key: string): boolean {
    const { rule, byFields } = this.watch;
    if (listsField(rule, 'nested', key)) return true;
    if (listsField(rule, 'ignore', key)) return false;
    if (byFields === 'none' || this.holdsOthers(key)) {
      return this.isNamedBy(key) || this.claimsRow(object);
    }
    return this.test.recognises(object) || this.isNamedBy(key);
  }

  isNamedBy(key: string): boolean {
    return this.watch.byName && this.heldBy(key) === 'records';
  }

  isEnvelope(key: string): boolean {
    return listsField(this.watch.rule, 'envelope', key);
  }

  heldBy(key: string): Holding {
    const { rule, kind } = this.watch;
    return listsField(rule, 'ignore', key) ? 'nothing' : kind.heldBy(this.connector, key);
  }

  objectionToArguments(args: JsonObject): string | undefined {
    const { byFields, byBareId, refusal } = this.watch;
    for (const [name, value] of Object.entries(args)) {
      if (value === null) continue;
      const [option, text] = [plainName(name), [value].flat().map(scalarText).join()];
      if (
        (byFields !== 'none' && this.isReshapedBy(option, text)) ||
        this.isStrippedBy(option, text)
      ) {
        return `The argument ${name} reshapes the records, so your row scope could not be checked. Leave it out.`;
      }
      if (EXPRESSION.test(option) && text.match(STEP)?.some((step) => this.isNamedBy(step))) {
        return `The argument ${name} tests related records, some of which are outside your row scope. Leave it out.`;
      }
    }
    if (!refusal) return undefined;
    for (const { leaf, path } of leavesOf(args)) {
      const key = path.at(-1) ?? '';
      const isAnyId = byBareId && leaf !== null && couldBeAnyId(key);
      if (isAnyId || this.isId(key, leaf, true)) return refusal(key);
      const tested = this.idTestedBy(path, leaf);
      if (tested) return refusal(tested);
      if (byFields === 'all' && this.isKindName(key, leaf)) return refusal();
    }
    return undefined;
  }

  /** For a member of a reply that is about such records, and cannot be judged as one. */
  objectionTo(key: string, value: Json): string | undefined {
    const { byFields, refusal } = this.watch;
    if (!refusal) return undefined;
    const isWatched = byFields === 'all';
    // Rows that are lists have no fields to judge them by.
    if (Array.isArray(value) && Array.isArray(value[0]) && this.isNamedBy(key)) return refusal();
    if (this.isId(key, value, isWatched)) return refusal(key);
    const isTheirs = isWatched
      ? this.isKindName(key, value) ||
        (value !== null && this.heldBy(key) === 'figure') ||
        this.isTable(value)
      : typeof value === 'string' && this.isTable(value) && this.isAboutThem(key, value);
    return isTheirs ? refusal() : undefined;
  }

  /** For a reply that is plain text. */
  objectionToText(text: string): string | undefined {
    const { byFields, refusal, kind } = this.watch;
    if (byFields !== 'all') return undefined;
    const numbered = text.match(NUMBERED) ?? [];
    const namesOne = numbered.some((word) => kind.heldBy(this.connector, word) === 'records');
    return namesOne || this.namesItsFields(text) ? refusal?.() : undefined;
  }

  /** A part's `supplier` and a supplier's `address` may have a region, and are no orders for that. */
  private holdsOthers(key: string): boolean {
    if (!this.watch.refusal) return false;
    let isOthers = this.keysOfOthers.get(key);
    if (isOthers === undefined) {
      isOthers = this.watch.kind.isAnotherKind(this.connector, key);
      this.keysOfOthers.set(key, isOthers);
    }
    return isOthers;
  }

  /** `parts($select=id)` and `address.city` reach only into records of other kinds. */
  private isReshapedBy(option: string, text: string): boolean {
    if (!Object.hasOwn(RESHAPES, option) || !RESHAPES[option]?.test(text)) return false;
    const steps = text.match(STEP) ?? [];
    const isOfOthers = steps.length > 0 && steps.every((step) => this.holdsOthers(step));
    return !this.isAmongOthers || !isOfOthers || FORGES.test(`${option} ${text}`);
  }

  /** `order_id eq 2` and `["order_id", "=", 2]` pass an id as surely as `order_id=2` does. */
  private idTestedBy(path: string[], leaf: Json): string | undefined {
    if (typeof leaf !== 'string' || !path.some((key) => FILTER.test(plainName(key)))) return;
    return leaf.match(/[\p{L}_]+/gu)?.find((word) => this.heldBy(word) === 'id');
  }

  /** `order=2` is an id, and `order="name"` a way to sort. */
  private isId(key: string, value: Json, mayBeBare: boolean): boolean {
    if (value === null || value === '' || isJsonObject(value) || Array.isArray(value)) return false;
    const holding = this.heldBy(key);
    if (holding !== 'records') return holding === 'id';
    return mayBeBare && /\d/.test(scalarText(value)) && this.watch.kind.isNamedExactly(key);
  }

  /** Without the fields that the rule reads, its records would not be known for what they are. */
  private isStrippedBy(option: string, text: string): boolean {
    const isSelection = this.watch.byFields === 'all' && SELECTION.test(option);
    return isSelection && text !== '*' && !this.namesItsFields(text);
  }

  /** `{ entity: "order", id: 2 }`. */
  private isKindName(key: string, value: Json): boolean {
    if (typeof value !== 'string' || !NAMES_A_KIND.test(key)) return false;
    const { rule, kind } = this.watch;
    return (
      !listsField(rule, 'ignore', key) &&
      kind.isNamedExactly(value.slice(-100).split('.').at(-1) ?? '')
    );
  }

  private isTable(value: Json): boolean {
    const columns = columnsIn(value);
    return columns.length > 0 && this.areItsFields(columns);
  }

  private isAboutThem(key: string, table: string): boolean {
    const { kind } = this.watch;
    const columns = columnsIn(table);
    const words = [key, ...columns].flatMap(kind.wordsOf);
    return words.some((word) => kind.hasHead(word)) || kind.hasShape(columns);
  }

  private namesItsFields(text: string): boolean {
    return this.areItsFields([...new Set(text.split(/[^\p{L}\p{N}_]+/u))]);
  }

  private areItsFields(names: string[]): boolean {
    const plain = new Set(names.map(plainName));
    const { needs } = this.test;
    return needs.length > 0 && needs.every((field) => plain.has(plainName(field)));
  }
}
