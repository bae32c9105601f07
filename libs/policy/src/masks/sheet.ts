import { isJsonObject, type Json } from '@bx/contract';
import { plainName } from '../field-names.js';
import { isToken } from '../tokens/tokenizer.js';
import { isBusinessWords } from './business-words.js';
import { isNameLike, labelOf, ruleForPhrase, valueKeyOf } from './labels.js';
import type { MaskRule, MaskRules } from './mask-rules.js';
import type { Place } from './places.js';

/** A name with one value, or with an old and a new one. */
const MAX_PAIR_CELLS = 3;

/**
 * Names the cells of rows that are lists: by a header beside the rows or among them, or by a cell
 * of the row itself, as in `["amount", 5]`. Where both readings are possible, both apply.
 */
export class Sheet {
  private columns: Place[] = [];
  private readonly isHeaderGiven: boolean;

  constructor(
    private readonly rules: MaskRules,
    private readonly place: Place,
    headers: string[][] = [],
    /** In CSV and the like, a first row of names is the header for sure. */
    private readonly isTable = false,
  ) {
    for (const header of headers) this.adopt(header);
    this.isHeaderGiven = this.columns.some(({ rule }) => rule);
  }

  /** The rows must come in order. */
  placesOf(row: Json[], next?: Json): Place[] {
    const cells = row.map(cellValue);
    const { columns, place } = this;
    // A header may come again on each page.
    const places = cells.map((cell, at) =>
      cell === columns[at]?.name ? place : (columns[at] ?? place),
    );

    const rules = cells.map((cell) =>
      typeof cell === 'string' ? ruleForPhrase(this.rules, cell) : undefined,
    );
    const at = rules.findIndex((rule) => rule);
    const isPair = this.isPair(cells, at, next);
    if (this.isHeader(cells, at))
      this.adopt(cells.map((cell) => (typeof cell === 'string' ? cell : '')));
    return at < 0 ? places : this.withLabelled(places, cells, isPair ? at : Infinity, rules[at]);
  }

  private isHeader(cells: Json[], named: number): boolean {
    const { columns } = this;
    if (this.isHeaderGiven || cells.every(isBlank)) return false;
    if (columns.length === 0) {
      // Later columns may be headed by years or dates.
      return cells.slice(0, named > 0 ? named + 1 : undefined).every(isHeading);
    }
    const isLabelColumn = !!columns[named]?.labelKey && columns.some(({ valueKey }) => valueKey);
    return named >= 0 && !isLabelColumn && cells.every(isHeading);
  }

  private isPair(cells: Json[], named: number, next: Json | undefined): boolean {
    if (named < 0 || (named > 0 && this.columns.length > 0)) return false;
    const rest = cells.slice(named + 1);
    if (!rest.every(isHeading)) return true;

    if (named > 0 || cells.length > MAX_PAIR_CELLS) return false;
    if (this.isTable && this.columns.length === 0) return false;
    const isAboveValue = Array.isArray(next) && !isHeading(cellValue(next[0] ?? null));
    const isCommonName = (cell: Json): boolean =>
      typeof cell !== 'string' || isBusinessWords(plainName(cell));
    return !isAboveValue && !rest.every(isCommonName);
  }

  /** The cells after the name of a pair, or those that the row's label column speaks of. */
  private withLabelled(places: Place[], cells: Json[], name: number, rule?: MaskRule): Place[] {
    return places.map((place, at) => {
      if (place.rule) return place;
      const labelled = at > name ? rule : labelOf(this.rules, place, places, cells);
      return labelled ? place.labelled(labelled) : place;
    });
  }

  /** A masked column stays so, and a blank heading continues the one before it, as when merged. */
  private adopt(header: string[]): void {
    const columns = [...this.columns];
    header.forEach((name, at) => {
      const merged = name.trim() === '' && columns[at - 1]?.rule ? columns[at - 1] : undefined;
      const column = merged ?? this.place.child(name);
      if (!columns[at]?.rule) columns[at] = column;
    });
    this.columns = columns;
  }
}

/** Reports wrap each cell, as `{ "Value": 5 }`. */
export function cellValue(cell: Json): Json {
  if (!isJsonObject(cell)) return cell;
  return Object.entries(cell).find(([key]) => valueKeyOf(key))?.[1] ?? cell;
}

function isBlank(cell: Json): boolean {
  return cell === null || cell === '';
}

function isHeading(cell: Json): boolean {
  return isBlank(cell) || (typeof cell === 'string' && isNameLike(cell) && !isToken(cell));
}
