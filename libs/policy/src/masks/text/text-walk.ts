import { isJsonText, type Json } from '@bx/contract';
import { jsonIn, mayBeJson } from '../json-text.js';
import type { Masking } from '../masking.js';
import type { Place } from '../places.js';
import { MAY_NAME } from '../repeats/sieve.js';
import { inText, outOfText, WITHHELD } from '../stars.js';
import { type Part, UNCLEAR } from './part.js';
import { readText } from './read-text.js';

/** Masks the data that a text turns out to hold. */
export interface DataWalk {
  visit(value: Json, place: Place): Json;
  visitTable(rows: string[][], place: Place): string[][];
}

/** Masks a string: the fields in it by name, then repeats, then patterns. */
export class TextWalk {
  constructor(
    private readonly masking: Masking,
    private readonly data: DataWalk,
  ) {}

  visit(text: string, place: Place): string {
    const { patterns, implied, concealer } = this.masking;
    const inner = mayBeJson(text) ? this.visitJson(text, place) : this.visitOther(text, place);
    let masked = patterns.mask(inner, place.name);
    if (implied && !place.traits.isExcepted) masked = implied.mask(masked);
    if (masked !== inner) concealer.note(place);
    return masked;
  }

  private visitJson(text: string, place: Place): string {
    const json = jsonIn(text);
    if (json !== undefined) {
      return this.visitPart(text, { start: 0, end: text.length, json }, place);
    }
    // JSON that is too deep to be searched may hold anything.
    return isJsonText(text) ? this.masking.concealer.withhold(place) : this.visitOther(text, place);
  }

  private visitOther(text: string, place: Place): string {
    const { scalars, rules } = this.masking;
    const mark = scalars.markOf(text);
    const mayHoldFields = mark & MAY_NAME && rules.mayBeNamedIn(text) && text !== WITHHELD;
    return mayHoldFields ? this.visitParts(text, place) : scalars.prose(text, place, mark);
  }

  private visitParts(text: string, place: Place): string {
    const { scalars, rules, concealer } = this.masking;
    const parts = readText(text, rules);
    if (parts === UNCLEAR) return concealer.withhold(place);
    if (parts.length === 0) return scalars.prose(text, place);

    let [result, position] = ['', 0];
    for (const part of parts) {
      result += inText(scalars.prose(text.slice(position, part.start), place));
      result += this.visitPart(text.slice(part.start, part.end), part, place);
      position = part.end;
    }
    return result + inText(scalars.prose(text.slice(position), place));
  }

  /** A part is written anew only if something in it is masked. */
  private visitPart(source: string, part: Part, place: Place): string {
    const { scalars, concealer } = this.masking;
    if ('isSyntax' in part) return scalars.prose(source, place);
    if ('rows' in part) return part.print(this.data.visitTable(part.rows, place));
    if ('json' in part) {
      const before = concealer.count;
      const masked = this.data.visit(part.json, place);
      return concealer.count === before ? source : JSON.stringify(masked);
    }
    const value = outOfText(source.trim());
    const masked = value && scalars.hide(value, part.rule, place.labelled(part.rule));
    return masked === value ? source : inText(masked);
  }
}
