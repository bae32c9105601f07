import { isJsonObject, type Json } from '@bx/contract';
import { plainName } from '../field-names.js';
import { isToken } from '../tokens/tokenizer.js';
import { isBusinessWords } from './business-words.js';
import { isNameLike, labelOf, ruleForPhrase } from './labels.js';
import type { MaskRules } from './mask-rules.js';
import type { Place } from './places.js';

/** A name with one value, or with an old and a new one. */
const MAX_PAIR_CELLS = 3;
const WRAPPED = /^(v|text|content)$|value$/i;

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
    const { columns, place, rules } = this;
    // A header may come again on each page.
    const places = cells.map((cell, at) =>
      cell === columns[at]?.name ? place : (columns[at] ?? place),
    );

    const named = cells.findIndex((cell) => typeof cell === 'string' && ruleForPhrase(rules, cell));
    if (named < 0) {
      if (columns.length === 0 && cells.every(isHeading) && !cells.every(isBlank))
        this.adopt(cells);
      return places;
    }
    const below = Array.isArray(next) ? cellValue(next[named] ?? null) : null;
    const isPair = this.isPair(cells, named, !isHeading(below));
    if (this.isHeader(cells, named, !isHeading(below))) this.adopt(cells);

    const label = cells[named];
    // Only a cell under a heading of its own can label another.
    if (!isPair && places[named] === place && !place.labelKey) return places;
    return places.map((own, at) => {
      const rule =
        isPair && at > named
          ? ruleForPhrase(rules, label as string)
          : labelOf(rules, places[named]?.labelKey, label, own.valueKey);
      return rule && !own.rule ? own.labelled(rule) : own;
    });
  }

  private isHeader(cells: Json[], named: number, isAboveValue: boolean): boolean {
    const { columns } = this;
    const isLabelColumn = !!columns[named]?.labelKey && columns.some(({ valueKey }) => valueKey);
    if (this.isHeaderGiven || isLabelColumn) return false;
    // Other columns may be headed by years or dates.
    const isFirst = columns.length === 0 && named > 0 && cells.slice(0, named).every(isHeading);
    return isAboveValue || isFirst || cells.every(isHeading);
  }

  private isPair(cells: Json[], named: number, isAboveValue: boolean): boolean {
    const rest = cells.slice(named + 1);
    if (named > 0) return this.columns.length === 0 && !isAboveValue && !rest.every(isHeading);
    if (!rest.every(isHeading)) return true;

    const isFirstOfTable = this.isTable && this.columns.length === 0;
    const isCommonName = (cell: Json): boolean =>
      typeof cell !== 'string' || isBusinessWords(plainName(cell));
    const mayBePair = cells.length <= MAX_PAIR_CELLS && !isFirstOfTable && !isAboveValue;
    return mayBePair && !rest.every(isCommonName);
  }

  /** A masked column stays so, and a blank heading continues the one before it, as when merged. */
  private adopt(header: Json[]): void {
    const columns = [...this.columns];
    header.forEach((cell, at) => {
      const name = typeof cell === 'string' ? cell : '';
      const merged = isBlank(cell) && columns[at - 1]?.rule ? columns[at - 1] : undefined;
      const column = merged ?? this.place.child(name);
      if (!columns[at]?.rule) columns[at] = column;
    });
    this.columns = columns;
  }
}

/** Reports wrap each cell, as `{ "Value": 5 }`. */
function cellValue(cell: Json): Json {
  if (!isJsonObject(cell)) return cell;
  return Object.entries(cell).find(([key]) => WRAPPED.test(key))?.[1] ?? cell;
}

function isBlank(cell: Json): boolean {
  return cell === null || cell === '';
}

function isHeading(cell: Json): boolean {
  return isBlank(cell) || (typeof cell === 'string' && isNameLike(cell) && !isToken(cell));
}
