import type { MaskKind } from '@bx/config';
import { isJsonObject, type Json, scalarText } from '@bx/json';
import { type MaskRules, segmentsOf } from './mask-rules.js';
import type { Tokenizer } from './tokenizer.js';

const REDACTED = '***';
const VISIBLE_CHARS = 4;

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
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, this.visit(item, this.child(place, key))]),
    );
  }

  private hide(value: Json, kind: MaskKind, field: string): string {
    this.maskedFields.add(field);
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

export function looksRedacted(text: string): boolean {
  return /^\*{3}(.{4})?$/su.test(text);
}
