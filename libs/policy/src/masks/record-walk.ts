import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { isNameLike, labelOf, ruleForPhrase } from './labels.js';
import type { MaskRule, MaskRules } from './mask-rules.js';
import type { Masking } from './masking.js';
import type { Place } from './places.js';
import { withoutFigures } from './quoted-values.js';
import { OWN_FIELDS } from './repeats/hidden.js';
import type { Repeats } from './repeats/repeats.js';
import { Sheet } from './sheet.js';
import { type DataWalk, TextWalk } from './text/text-walk.js';

/** Walks the objects and lists of a record, and finds the field that each value belongs to. */
export class RecordWalk implements DataWalk {
  private readonly text: TextWalk;
  private readonly ancestors: JsonObject[] = [];
  private count = 0;
  /** Of the rows in the current list that are objects, each with a list of cells: by that list's key. */
  private reports: Map<string, Sheet> | undefined;

  constructor(private readonly masking: Masking) {
    this.text = new TextWalk(masking, this);
  }

  /** `cells` has the place of each cell, if the record is a row of a sheet. */
  over(record: Json, place: Place, cells?: Place[], repeats?: Repeats): Json {
    this.masking.scalars.beginRecord(repeats);
    this.reports = undefined;
    this.count = 0;
    return cells ? this.visitCells(record as Json[], cells) : this.visit(record, place);
  }

  visit(value: Json, place: Place): Json {
    const { scalars } = this.masking;
    if (value === null) return null;
    if (Array.isArray(value)) return this.visitList(value, place);
    if (place.rule) return scalars.hide(value, place.rule, place);
    if (typeof value === 'string') return this.text.visit(value, place);
    if (typeof value === 'boolean') return value;
    if (typeof value !== 'number' && isJsonObject(value)) return this.visitObject(value, place);
    return scalars.number(value, place);
  }

  /** Its rows are records of their own, wherever its text is. */
  visitTable(rows: string[][], place: Place): string[][] {
    const { scalars, rules } = this.masking;
    const { origin } = scalars;
    scalars.origin = OWN_FIELDS;
    const masked = this.visitRows(rows, place, new Sheet(rules, place, [], true));
    scalars.origin = origin;
    return masked as string[][];
  }

  private visitObject(object: JsonObject, place: Place): JsonObject {
    this.ancestors.push(object);
    const masked = { ...object };
    let child: Place | undefined;
    let hasOddKey = false;
    let namesField = false;
    // This runs for every field of every row, where Object.entries would triple the time.
    for (const key in object) {
      const item = object[key] ?? null;
      child = place.childAfter(child, key);
      const mayBeLabelled = child.valueKey && child.valueKey !== 'sentence' && !child.rule;
      const label = mayBeLabelled && this.labelIn(object, place, child);
      const shown = this.visit(item, label ? child.labelled(label) : child);
      if (shown !== item) masked[key] = shown;
      hasOddKey ||= child.mayBeData;
      namesField ||= child.labelKey === 'field';
    }
    this.ancestors.pop();
    if (namesField) this.maskSentences(masked, place);
    return hasOddKey ? this.withMaskedKeys(masked, place) : masked;
  }

  private labelIn(object: JsonObject, place: Place, { valueKey }: Place): MaskRule | undefined {
    let sibling: Place | undefined;
    for (const key in object) {
      sibling = place.childAfter(sibling, key);
      // Neither a value nor a list of tags says whose the value is.
      if (!sibling.labelKey && (sibling.valueKey === 'surely' || Array.isArray(object[key])))
        continue;
      const rule = labelOf(this.masking.rules, sibling.labelKey, object[key], valueKey);
      if (rule) return rule;
    }
    return undefined;
  }

  /** `{ field: "amount", summary: "From 400 to 500" }` */
  private maskSentences(object: JsonObject, place: Place): void {
    for (const [key, text] of Object.entries(object)) {
      const child = place.child(key);
      const isSentence = child.valueKey === 'sentence' && typeof text === 'string';
      if (!isSentence || !this.labelIn(object, place, child)) continue;
      object[key] = withoutFigures(this.masking.rules, text);
      if (object[key] !== text) this.masking.concealer.note(child);
    }
  }

  private withMaskedKeys(object: JsonObject, place: Place): JsonObject {
    const { scalars, patterns, concealer } = this.masking;
    const renamed = new Map<string, string>();
    for (const key in object) {
      const child = place.child(key);
      const name = child.mayBeData ? scalars.key(key) : key;
      const shown = name === key ? (child.shownName ??= patterns.maskKey(key)) : name;
      if (shown !== key) renamed.set(key, shown);
    }
    if (renamed.size === 0) return object;
    concealer.note(place);
    return Object.fromEntries(
      Object.entries(object).map(([key, item]) => [renamed.get(key) ?? key, item]),
    );
  }

  private visitList(list: Json[], place: Place): Json[] {
    const { rules, headers, concealer } = this.masking;
    const visit = (item: Json): Json => this.visit(item, place);
    if (place.rule || !rules.hasFields) return list.map(visit);

    if (list.some((item) => Array.isArray(item))) {
      const sheet = new Sheet(rules, place, headers.around(this.ancestors, widthOf(list)));
      return this.visitRows(list, place, sheet);
    }
    const places = this.placesInRow(list, place);
    if (places) return this.visitCells(list, places);
    if (isLines(rules, list)) return this.text.visit(list.join('\n'), place).split('\n');
    if (this.isLinesBesideHeader(list)) return list.map(() => concealer.withhold(place));
    return this.visitItems(list, visit);
  }

  /** Rows as delimited lines, bare or as SAP's `{ WA: "1|5" }`, with their header elsewhere. */
  private isLinesBesideHeader([first]: Json[]): boolean {
    const [line, more] = isJsonObject(first) ? Object.values(first) : [first];
    if (typeof line !== 'string' || more !== undefined) return false;
    return [',', ';', '|', '\t'].some((delimiter) => {
      const width = line.split(delimiter).length;
      return width > 1 && this.masking.headers.ofWidth(this.ancestors, width).length > 0;
    });
  }

  /** A list may be a row: of a report, beside its header, or a name with its value. */
  private placesInRow(list: Json[], place: Place): Place[] | undefined {
    const { rules, headers } = this.masking;
    const [first] = list;
    if (!place.traits.holdsCells && isJsonObject(first)) return undefined;

    const isName = (item: Json): boolean => typeof item === 'string' && isNameLike(item);
    const isPair = typeof first === 'string' && ruleForPhrase(rules, first) && !list.every(isName);
    if (!isPair && !place.valueKey && !place.traits.holdsCells) return undefined;

    const found = headers.ofWidth(this.ancestors, list.length);
    if (place.traits.holdsCells) {
      const report = this.reports?.get(place.name) ?? new Sheet(rules, place, found);
      (this.reports ??= new Map()).set(place.name, report);
      return report.placesOf(list);
    }
    return isPair || found.length > 0 ? new Sheet(rules, place, found).placesOf(list) : undefined;
  }

  private visitRows(rows: Json[], place: Place, sheet: Sheet): Json[] {
    return this.visitItems(rows, (row, at) =>
      Array.isArray(row)
        ? this.visitCells(row, sheet.placesOf(row, rows[at + 1]))
        : this.visit(row, place),
    );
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

  /** The items of the outermost list are records of their own, and often alike by chance. */
  private visitItems(items: Json[], visit: (item: Json, at: number) => Json): Json[] {
    const { scalars } = this.masking;
    if (scalars.origin !== OWN_FIELDS) return items.map(visit);
    const list = ++this.count;
    const masked = items.map((item, at) => {
      scalars.origin = { list, item: ++this.count };
      return visit(item, at);
    });
    scalars.origin = OWN_FIELDS;
    this.reports = undefined;
    return masked;
  }
}

function widthOf(rows: Json[]): number {
  return rows.reduce<number>((most, row) => Math.max(most, Array.isArray(row) ? row.length : 0), 0);
}

/** A table that comes as a list of its lines. */
function isLines(rules: MaskRules, list: Json[]): list is string[] {
  const [first] = list;
  const isHeader = typeof first === 'string' && /[,;\t|]/.test(first) && rules.mayBeNamedIn(first);
  return isHeader && list.every((line) => typeof line === 'string' && !/^[[{]|\n/.test(line));
}
