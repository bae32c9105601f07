import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/json';
import { plainName } from '../field-names.js';
import { leavesOf } from '../leaves.js';
import type { Watch } from './coverage.js';
import type { Holding } from './kinds/record-kind.js';
import { listsField, type RecordTest } from './row-rule.js';

/** OData options and the like that could forge a field, or strip it from a nested record. */
const RESHAPES: Record<string, RegExp> = {
  apply: /./,
  compute: /./,
  expand: /select|apply|compute/i,
  select: /[/(:]|\sas\s/i,
  fields: /[/(:.]|\sas\s/i,
};
const SELECTION = /^(select|fields|columns)$/;
const EXPRESSION = /filter|where|query|domain|sort|orderby|ordering|^(q|expand|.{0,3}ql)$/;
/** The first step of `orders/any(…)`, `orders.amount` or `orders($count=true)`. */
const STEP = /[\p{L}_]+(?=[/.(])/gu;
/** A sheet's first line, XML, or JSON within prose. */
const STRUCTURED = /^[^\n]*[,;\t|][^\n]*\n|<\w|"\s*:/;

/** Looks for one rule's records in a call, wherever they turn up. */
export class Lookout {
  constructor(
    private readonly watch: Watch,
    readonly test: RecordTest,
    private readonly connector: string,
  ) {}

  get mayObject(): boolean {
    return !!this.watch.refusal;
  }

  /** Whether the operation's own row, or its whole reply, is such a record after all. */
  claimsRow(row: JsonObject): boolean {
    const { byFields, refusal, kind } = this.watch;
    if (byFields !== 'all' && !refusal) return false;
    return this.test.recognises(row) && (byFields === 'all' || kind.hasShape(Object.keys(row)));
  }

  claimsNested(object: JsonObject, key: string): boolean {
    const { rule, byFields } = this.watch;
    if (listsField(rule, 'nested', key)) return true;
    if (listsField(rule, 'ignore', key)) return false;
    if (byFields === 'none') return this.isNamedBy(key) || this.claimsRow(object);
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
    const { byFields, refusal } = this.watch;
    for (const [name, value] of Object.entries(args)) {
      if (value === null) continue;
      const [option, text] = [plainName(name), [value].flat().map(scalarText).join()];
      const isReshaping = Object.hasOwn(RESHAPES, option) && RESHAPES[option]?.test(text);
      if ((byFields !== 'none' && isReshaping) || this.isStrippedBy(option, text)) {
        return `The argument ${name} reshapes the records, so your row scope could not be checked. Leave it out.`;
      }
      if (EXPRESSION.test(option) && text.match(STEP)?.some((step) => this.isNamedBy(step))) {
        return `The argument ${name} tests related records, some of which are outside your row scope. Leave it out.`;
      }
    }
    if (!refusal) return undefined;
    const named = leavesOf(args).find(({ leaf, path }) => this.isId(path.at(-1) ?? '', leaf, true));
    return named && refusal(named.path.at(-1));
  }

  /** For a member of a reply that is about such records, and cannot be judged as one. */
  objectionTo(key: string, value: Json): string | undefined {
    const { byFields, refusal } = this.watch;
    if (!refusal) return undefined;
    const isWatched = byFields === 'all';
    if (this.isId(key, value, isWatched)) return refusal(key);
    if (!isWatched) return undefined;
    const isFigure = value !== null && this.heldBy(key) === 'figure';
    return isFigure || this.isSheet(value) ? refusal() : undefined;
  }

  /** For a reply that is plain text. */
  objectionToText(text: string): string | undefined {
    const { byFields, refusal, kind } = this.watch;
    if (byFields !== 'all') return undefined;
    const numbered = text.match(/\p{L}+(?=[\s#:_-]*(id\W*)?\d)/giu) ?? [];
    const namesOne = numbered.some((word) => kind.heldBy(this.connector, word) === 'records');
    return namesOne || this.namesItsFields(text) ? refusal?.() : undefined;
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

  /** A table in a string, or one whose rows are arrays under a header. */
  private isSheet(value: Json): boolean {
    if (typeof value === 'string') {
      return STRUCTURED.test(value) && !/^\s*[[{]/.test(value) && this.namesItsFields(value);
    }
    if (!Array.isArray(value)) return false;
    const header = Array.isArray(value[0]) ? value[0] : value;
    const names = header.map((column) => (isJsonObject(column) ? column.name : column));
    return names.length > 1 && this.areItsFields(names.filter((name) => typeof name === 'string'));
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
