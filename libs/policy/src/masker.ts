import type { MaskKind } from '@bx/config';
import { isJsonObject, type Json, type JsonObject, parseJson, scalarText } from '@bx/json';
import { type MaskRules, segmentsOf } from './mask-rules.js';
import type { Tokenizer } from './tokenizer.js';

const REDACTED = '***';
const VISIBLE_CHARS = 4;
const MAY_BE_JSON = /^\s*[[{"]/;

/** One position in the data's shape. Rows repeat their shape, so each is worked out once. */
interface Place {
  name: string;
  path: string[];
  kind?: MaskKind;
  children: Map<string, Place>;
}

/** Masks one call's data, and remembers which fields it touched. */
export class Masker {
  readonly maskedFields = new Set<string>();
  private readonly root: Place = { name: '', path: [], children: new Map() };
  private hidden: string[] | undefined;
  private hiddenCount = 0;

  constructor(
    private readonly rules: MaskRules,
    private readonly tokenizer: Tokenizer,
  ) {}

  /** `within` is the path of the value inside the response that it came from. */
  mask(value: Json, within: string[] = []): Json {
    if (this.rules.isEmpty) return value;
    const enter = (place: Place, key: string): Place =>
      place.kind ? place : this.child(place, key);
    return this.visit(value, within.reduce(enter, this.root));
  }

  /** An error's text often repeats its own fields, so their values are removed from it too. */
  maskErrorBody(body: Json): string {
    const hidden: string[] = (this.hidden = []);
    const text = scalarText(this.mask(body));
    this.hidden = undefined;
    return hidden
      .sort((a, b) => b.length - a.length)
      .reduce((result, value) => result.replaceAll(value, REDACTED), text);
  }

  private visit(value: Json, place: Place): Json {
    if (value === null) return null;
    if (Array.isArray(value)) return value.map((item) => this.visit(item, place));
    if (place.kind) return this.hide(value, place.kind, place.name);
    if (typeof value === 'string') return this.visitText(value, place);
    return isJsonObject(value) ? this.visitObject(value, place) : value;
  }

  /** Text may hold JSON. It is rewritten only if something in it is masked. */
  private visitText(text: string, place: Place): string {
    if (!MAY_BE_JSON.test(text)) return text;
    let inner: Json;
    try {
      inner = parseJson(text);
    } catch {
      // JSON that is too deep to be searched may hold anything.
      return isJson(text) ? this.hide(text, 'redact', place.name) : text;
    }
    const before = this.hiddenCount;
    const masked = this.visit(inner, place);
    return this.hiddenCount === before ? text : JSON.stringify(masked);
  }

  private visitObject(object: JsonObject, place: Place): JsonObject {
    let headers: string[][] | undefined;
    const entries = Object.entries(object).map(([key, item]): [string, Json] => {
      const child = this.child(place, key);
      if (child.kind || !Array.isArray(item) || !item.some((row) => Array.isArray(row))) {
        return [key, this.visit(item, child)];
      }
      const found = (headers ??= headersIn(object));
      return [key, item.map((row) => this.visitRow(row, found, child))];
    });
    return Object.fromEntries(entries);
  }

  /** In a table, a cell's field is named by its position in the header. */
  private visitRow(row: Json, headers: string[][], place: Place): Json {
    if (!Array.isArray(row)) return this.visit(row, place);
    return row.map((cell, index) => {
      const columns = headers.flatMap((names) => names[index] ?? []);
      const places = columns.map((name) => this.child(place, name));
      return this.visit(cell, places.find(({ kind }) => kind) ?? places[0] ?? place);
    });
  }

  private hide(value: Json, kind: MaskKind, field: string): string {
    this.maskedFields.add(field);
    this.hiddenCount++;
    const text = scalarText(value);
    if (text) this.hidden?.push(JSON.stringify(text).slice(1, -1));

    if (kind === 'token') return this.tokenizer.tokenFor(text);
    if (kind === 'redact' || isJsonObject(value)) return REDACTED;
    const characters = [...text];
    const isLongEnough = characters.length >= 2 * VISIBLE_CHARS;
    return REDACTED + (isLongEnough ? characters.slice(-VISIBLE_CHARS).join('') : '');
  }

  private child(parent: Place, name: string): Place {
    let place = parent.children.get(name);
    if (!place) {
      const path = [...parent.path];
      let kind: MaskKind | undefined;
      // A flattened key such as `bank.iban` is masked by a rule for either part.
      for (const segment of segmentsOf(name)) {
        path.push(segment);
        kind ??= this.rules.kindAt(path);
      }
      place = { name, path, kind, children: new Map() };
      parent.children.set(name, place);
    }
    return place;
  }
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Every list of names beside a table's rows, or one level down, as in `schema.fields`. */
function headersIn(table: JsonObject): string[][] {
  return Object.values(table)
    .flatMap((value) => (isJsonObject(value) ? Object.values(value) : [value]))
    .filter((value) => Array.isArray(value))
    .map((columns) => columns.map(nameOf))
    .filter((names) => names.every((name) => typeof name === 'string'));
}

function nameOf(column: Json): Json | undefined {
  return isJsonObject(column)
    ? (column.name ?? column.field ?? column.key ?? column.label)
    : column;
}

export function looksRedacted(text: string): boolean {
  return /^\*{3}(.{4})?$/su.test(text);
}
