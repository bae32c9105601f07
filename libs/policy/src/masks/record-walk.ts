import { isJsonObject, isJsonText, type Json, type JsonObject, scalarText } from '@bx/contract';
import type { CallTokens } from '../tokens/call-tokens.js';
import type { Concealer } from './concealer.js';
import type { Headers } from './headers.js';
import { jsonIn, mayBeJson } from './json-text.js';
import { isNameLike, labelOf, ruleForPhrase } from './labels.js';
import type { MaskRule, MaskRules } from './mask-rules.js';
import type { Place } from './places.js';
import { type Origin, RecordValues } from './repeats/record-values.js';
import type { Repeats } from './repeats/repeats.js';
import { Marker, MAY_NAME } from './repeats/sieve.js';
import { Sheet } from './sheet.js';
import { inText, WITHHELD } from './stars.js';
import type { TextMasker } from './text-masker.js';
import { type Part, UNCLEAR } from './text/part.js';
import { readText } from './text/read-text.js';

const OWN_FIELDS: Origin = { list: 0, item: 0 };
/** Under these, a report's row has its cells. */
const CELLS = /^(f|c|cells?|coldata|row)$/i;

/** What one call's masking works with. */
export interface Masking {
  rules: MaskRules;
  tokens: CallTokens;
  patterns: TextMasker;
  concealer: Concealer;
  headers: Headers;
}

/** Masks one record at a time. A second pass over a record is given the values that the first one hid. */
export class RecordWalk {
  readonly values = new RecordValues();
  private readonly marker: Marker | undefined;
  private readonly ancestors: JsonObject[] = [];
  private origin = OWN_FIELDS;
  private count = 0;
  /** Of the rows in the current list that are objects, each with a list of cells. */
  private report: Sheet | undefined;
  private repeats: Repeats | undefined;

  constructor(private readonly masking: Masking) {
    const { rules } = masking;
    this.marker = rules.hasFields ? new Marker(rules.spellings) : undefined;
  }

  /** `cells` has the place of each cell, if the record is a row of a sheet. */
  over(record: Json, place: Place, cells?: Place[], repeats?: Repeats): Json {
    this.values.reset();
    this.repeats = repeats;
    this.report = undefined;
    this.count = 0;
    return cells ? this.visitCells(record as Json[], cells) : this.visit(record, place);
  }

  private visit(value: Json, place: Place): Json {
    if (value === null) return null;
    if (Array.isArray(value)) return this.visitList(value, place);
    if (place.rule) return this.hide(value, place.rule, place);
    if (typeof value === 'string') return this.visitText(value, place);
    if (typeof value === 'boolean') return value;
    if (typeof value !== 'number' && isJsonObject(value)) return this.visitObject(value, place);
    return this.visitNumber(value, place);
  }

  private visitCells(cells: Json[], places: Place[]): Json[] {
    return cells.map((cell, at) => {
      const place = places[at] as Place;
      if (cell === '') return cell;
      // A report's cell keeps its wrapper.
      if (place.rule && isJsonObject(cell)) return this.visitObject(cell, place);
      return this.visit(cell, place);
    });
  }

  private visitObject(object: JsonObject, place: Place): JsonObject {
    this.ancestors.push(object);
    let masked = { ...object };
    let child: Place | undefined;
    let hasMaskedKey = false;
    // This runs for every field of every row, where Object.entries would triple the time.
    for (const key in object) {
      const item = object[key] ?? null;
      child = place.childAfter(child, key);
      const label = child.valueKey && !child.rule && this.labelIn(object, place, child);
      const shown = this.visit(item, label ? child.labelled(label) : child);
      if (shown !== item) masked[key] = shown;
      if (child.mayBeData && this.shownKey(child, place) !== key) hasMaskedKey = true;
    }
    if (hasMaskedKey) {
      const entries = Object.entries(masked);
      masked = Object.fromEntries(
        entries.map(([key, item]) => [this.shownKey(place.child(key), place), item]),
      );
    }
    this.ancestors.pop();
    return masked;
  }

  private labelIn(object: JsonObject, place: Place, child: Place): MaskRule | undefined {
    const places = Object.keys(object).map((key) => place.child(key));
    return labelOf(this.masking.rules, child, places, Object.values(object));
  }

  /** Keys must stay distinct, so a key that holds a masked value always becomes a token. */
  private shownKey(child: Place, parent: Place): string {
    const { tokens, patterns, concealer } = this.masking;
    const { name } = child;
    child.shownName ??= patterns.maskKey(tokens.withoutEchoes(name));
    this.values.addClear(name, this.markOf(name));
    const isRepeat = !!this.repeats?.isKey(name);
    if (isRepeat || child.shownName !== name) concealer.note(parent);
    return isRepeat ? tokens.issue(name) : child.shownName;
  }

  private visitList(list: Json[], place: Place): Json[] {
    const { rules, headers } = this.masking;
    if (place.rule || !rules.hasFields) return list.map((item) => this.visit(item, place));

    const rows = list.filter((item) => Array.isArray(item));
    if (rows.length > 0) {
      const width = rows.reduce((widest, { length }) => Math.max(widest, length), 0);
      const sheet = new Sheet(rules, place, headers.around(this.ancestors, width));
      return this.visitRows(list, place, sheet);
    }
    const places = this.placesInRow(list, place);
    if (places) return this.visitCells(list, places);
    if (isLines(rules, list)) return this.visitText(list.join('\n'), place).split('\n');
    return this.visitItems(list, (item) => this.visit(item, place));
  }

  /** A list of scalars may be a row: of a report, beside its header, or a name with its value. */
  private placesInRow(list: Json[], place: Place): Place[] | undefined {
    const { rules, headers } = this.masking;
    const sheet = (): Sheet =>
      new Sheet(rules, place, headers.ofWidth(this.ancestors, list.length));
    if (CELLS.test(place.name)) return (this.report ??= sheet()).placesOf(list);

    const [first, ...rest] = list;
    const isName = (item: Json): boolean => typeof item === 'string' && isNameLike(item);
    const isPair =
      typeof first === 'string' && !!ruleForPhrase(rules, first) && !rest.every(isName);
    const isRow =
      !!place.valueKey &&
      !isJsonObject(first) &&
      headers.ofWidth(this.ancestors, list.length).length > 0;
    return isPair || isRow ? sheet().placesOf(list) : undefined;
  }

  private visitRows(rows: Json[], place: Place, sheet: Sheet): Json[] {
    return this.visitItems(rows, (row, at) =>
      Array.isArray(row)
        ? this.visitCells(row, sheet.placesOf(row, rows[at + 1]))
        : this.visit(row, place),
    );
  }

  /** The items of the outermost list are records of their own, in which chance likenesses are many. */
  private visitItems(items: Json[], visit: (item: Json, at: number) => Json): Json[] {
    if (this.origin !== OWN_FIELDS) return items.map(visit);
    const list = ++this.count;
    const masked = items.map((item, at) => {
      this.origin = { list, item: ++this.count };
      return visit(item, at);
    });
    [this.origin, this.report] = [OWN_FIELDS, undefined];
    return masked;
  }

  private visitNumber(value: Json, place: Place): Json {
    const digits =
      typeof value === 'number' ? `${Math.abs(value)}` : scalarText(value).replace(/^-|E0$/g, '');
    const masked = this.visitProse(digits, place);
    return masked === digits ? value : masked;
  }

  private visitText(text: string, place: Place): string {
    const { patterns, concealer } = this.masking;
    const inner =
      (mayBeJson(text) ? this.visitJsonText(text, place) : undefined) ??
      this.visitOtherText(text, place);
    const masked = patterns.mask(inner, place.name);
    if (masked !== inner) concealer.note(place);
    return masked;
  }

  private visitOtherText(text: string, place: Place): string {
    const mark = this.markOf(text);
    const mayHoldFields = mark & MAY_NAME && this.masking.rules.mayBeNamedIn(text);
    return mayHoldFields ? this.visitParts(text, place) : this.visitProse(text, place, mark);
  }

  private visitJsonText(text: string, place: Place): string | undefined {
    const json = jsonIn(text);
    if (json !== undefined)
      return this.visitPart(text, { start: 0, end: text.length, json }, place);
    // JSON that is too deep to be searched may hold anything.
    return isJsonText(text) ? this.masking.concealer.withhold(place) : undefined;
  }

  private visitParts(text: string, place: Place): string {
    if (text === WITHHELD) return text;
    const parts = readText(text, this.masking.rules);
    if (parts === UNCLEAR) return this.masking.concealer.withhold(place);
    if (parts.length === 0) return this.visitProse(text, place);

    let [result, position] = ['', 0];
    for (const part of parts) {
      result += inText(this.visitProse(text.slice(position, part.start), place));
      result += this.visitPart(text.slice(part.start, part.end), part, place);
      position = part.end;
    }
    return result + inText(this.visitProse(text.slice(position), place));
  }

  /** A part is written anew only if something in it is masked. */
  private visitPart(source: string, part: Part, place: Place): string {
    const { rules, concealer } = this.masking;
    if ('isSyntax' in part) return this.visitProse(source, place);
    if ('rule' in part) {
      const value = source.trim().replace(/^\[(\*{3}(?:.{4})?)\]$/, '$1');
      const masked = value && this.hide(value, part.rule, place.labelled(part.rule));
      return masked === value ? source : inText(masked);
    }
    if ('json' in part) {
      const before = concealer.count;
      const masked = this.visit(part.json, place);
      return concealer.count === before ? source : JSON.stringify(masked);
    }
    const { origin } = this;
    this.origin = OWN_FIELDS;
    const rows = this.visitRows(part.rows, place, new Sheet(rules, place, [], true));
    this.origin = origin;
    return part.print(rows as string[][]);
  }

  private visitProse(text: string, place: Place, mark = this.markOf(text)): string {
    const { tokens, concealer } = this.masking;
    this.values.addClear(text, mark);
    if (!this.repeats && !tokens.hasRestored) return text;

    const rest = this.repeats?.replace(text, { place, origin: this.origin }, (hidden, isWhole) => {
      const masked = concealer.conceal(hidden.value, hidden.rule);
      return isWhole ? masked : inText(masked);
    });
    const masked = tokens.withoutEchoes(rest ?? text);
    if (masked !== text) concealer.note(place);
    return masked;
  }

  private markOf(text: string): number {
    return this.marker?.markOf(text) ?? 0;
  }

  private hide(value: Json, rule: MaskRule, place: Place): string {
    const { concealer } = this.masking;
    concealer.note(place);
    const masked = concealer.conceal(value, rule);
    if (masked !== value) this.values.addHidden({ value, rule, place, origin: this.origin });
    return masked;
  }
}

/** A table that comes as a list of its lines. */
function isLines(rules: MaskRules, list: Json[]): list is string[] {
  const [first] = list;
  if (typeof first !== 'string' || !/[,;\t|]/.test(first) || !rules.mayBeNamedIn(first))
    return false;
  return list.every((line) => typeof line === 'string' && !/^[[{]|\n/.test(line));
}
