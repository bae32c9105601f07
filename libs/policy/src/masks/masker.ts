import {
  isJsonObject,
  isJsonText,
  type Json,
  type JsonObject,
  parseJson,
  scalarText,
  tableHeaders,
} from '@bx/json';
import { segmentsOf } from '../field-names.js';
import { leavesOf } from '../leaves.js';
import type { CallTokens } from '../tokens/call-tokens.js';
import { isToken } from '../tokens/tokenizer.js';
import { Echoes } from './echoes.js';
import type { MaskRule, MaskRules } from './mask-rules.js';
import { isStars, partial, REDACTED } from './stars.js';
import { TextMasker } from './text-masker.js';

const FIELD_NAME = /^[\p{L}_][\p{L}\p{N}_.-]{0,63}$/u;
const MAX_NOTED = 100;
const MAY_BE_JSON = /^\s*[[{"]/;
/** `{ field: "salary", oldValue: 5 }`, as in custom fields, change logs and validation errors. */
const LABEL = /^(name|key|field|fieldname|attribute|property|param|path|loc|label)$/;
const LABELLED = /^((old|new|previous|rejected)?values?|old|new|input)$/;

/** One position in the data's shape. Rows repeat their shape, so each is worked out once. */
interface Place {
  name: string;
  /** A key can itself be an e-mail address. */
  shownName: string;
  path: string[];
  rule?: MaskRule;
  isLabelled?: boolean;
  children: Map<string, Place>;
}

/** Masks one call's data, and remembers which fields it touched. */
export class Masker {
  readonly maskedFields = new Set<string>();
  private readonly root: Place = { name: '', shownName: '', path: [], children: new Map() };
  private readonly text: TextMasker;
  private hidden: Json[] | undefined;
  private hiddenCount = 0;

  constructor(
    private readonly rules: MaskRules,
    private readonly tokens: CallTokens,
  ) {
    this.text = new TextMasker(rules.text, tokens);
  }

  /** `within` is the path of the value inside the response that it came from. */
  mask(value: Json, within: string[] = []): Json {
    if (this.rules.isEmpty) return value;
    const enter = (place: Place, key: string): Place =>
      place.rule ? place : this.child(place, key);
    return this.visit(value, within.reduce(enter, this.root));
  }

  /** Removes from a text what the masks hide in `source`, which the text may repeat. */
  maskRepeats(text: string, source: Json): string {
    const hidden: Json[] = (this.hidden = []);
    this.mask(source);
    this.hidden = undefined;
    const values = hidden.flatMap(leavesOf).map(({ leaf }) => [leaf, REDACTED] as const);
    return new Echoes(values, 1).replace(text);
  }

  /** An error's text often repeats its own fields, so their values are removed from it too. */
  maskErrorBody(body: Json): string {
    return this.maskRepeats(scalarText(this.mask(body)), body);
  }

  private visit(value: Json, place: Place): Json {
    if (value === null) return null;
    if (Array.isArray(value)) return value.map((item) => this.visit(item, place));
    if (place.rule) return this.hide(value, place.rule, place);
    if (typeof value === 'string') return this.visitText(value, place);
    if (isJsonObject(value)) return this.visitObject(value, place);
    return this.tokens.echoes?.replaceWhole(value) ?? value;
  }

  private visitText(text: string, place: Place): string {
    const inner = MAY_BE_JSON.test(text) ? this.visitJsonText(text, place) : text;
    const masked = this.text.mask(this.tokens.echoes?.replace(inner) ?? inner, place.name);
    if (masked !== inner) this.note(place);
    return masked;
  }

  /** Text may hold JSON. It is rewritten only if something in it is masked. */
  private visitJsonText(text: string, place: Place): string {
    let inner: Json;
    try {
      inner = parseJson(text);
    } catch {
      if (!isJsonText(text)) return text;
      // JSON that is too deep to be searched may hold anything.
      this.note(place);
      return REDACTED;
    }
    const before = this.hiddenCount;
    const masked = this.visit(inner, place);
    return this.hiddenCount === before ? text : JSON.stringify(masked);
  }

  private visitObject(object: JsonObject, place: Place): JsonObject {
    let headers: string[][] | undefined;
    const masked: JsonObject = {};
    // This runs for every field of every row, where Object.entries would triple the time.
    for (const key in object) {
      const item = object[key] ?? null;
      const child = this.child(place, key);
      if (child.shownName !== key) this.note(place);
      const named = child.isLabelled && this.labelOf(object, place);
      if (!named && !child.rule && Array.isArray(item) && item.some((row) => Array.isArray(row))) {
        const found = (headers ??= tableHeaders(object));
        setMember(
          masked,
          child.shownName,
          item.map((row) => this.visitRow(row, found, child)),
        );
      } else {
        setMember(masked, child.shownName, this.visit(item, named || child));
      }
    }
    return masked;
  }

  /** In a table, a cell's field is named by its position in the header. */
  private visitRow(row: Json, headers: string[][], place: Place): Json {
    if (!Array.isArray(row)) return this.visit(row, place);
    return row.map((cell, index) => {
      const columns = headers.flatMap((names) => names[index] ?? []);
      const places = columns.map((name) => this.child(place, name));
      return this.visit(cell, places.find(({ rule }) => rule) ?? places[0] ?? place);
    });
  }

  /** The masked field that an object names as its subject, if any. */
  private labelOf(object: JsonObject, place: Place): Place | undefined {
    for (const [key, item] of Object.entries(object)) {
      const label = Array.isArray(item) ? item.at(-1) : item;
      if (typeof label !== 'string' || !LABEL.test(this.child(place, key).path.at(-1) ?? ''))
        continue;
      const rule = this.rules.ruleOver(segmentsOf(label.replaceAll('/', '.')));
      if (rule) return { ...place, shownName: rule.field, rule };
    }
    return undefined;
  }

  private hide(value: Json, { kind, family }: MaskRule, place: Place): string {
    this.note(place);
    this.hidden?.push(value);
    if (kind === 'redact') return REDACTED;
    // An approver's masks go over the requester's.
    if (kind === 'token') {
      if (isStars(value)) return REDACTED;
      return isToken(value) ? value : this.tokens.issue(value, family);
    }
    if (isStars(value) || isToken(value)) return value;
    return isJsonObject(value) ? REDACTED : partial(scalarText(value));
  }

  /** The names stay in the audit chain for good, so a key that may be data is left out. */
  private note({ shownName, rule }: Place): void {
    const isName = rule || (FIELD_NAME.test(shownName) && this.maskedFields.size < MAX_NOTED);
    this.maskedFields.add(isName ? shownName : '(text)');
    this.hiddenCount++;
  }

  private child(parent: Place, name: string): Place {
    let place = parent.children.get(name);
    if (!place) {
      const path = [...parent.path, ...segmentsOf(name)];
      const rule = this.rules.ruleOver([...parent.path, name], parent.path.length);
      const shownName = this.text.maskKey(this.tokens.echoes?.replace(name) ?? name);
      const isLabelled = !rule && LABELLED.test(path.at(-1) ?? '');
      place = { name, shownName, path, rule, isLabelled, children: new Map() };
      parent.children.set(name, place);
    }
    return place;
  }
}

/** Assigning to `__proto__` would change the object's prototype instead. */
function setMember(object: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') object[key] = value;
  else
    Object.defineProperty(object, key, {
      value,
      enumerable: true,
      writable: true,
      configurable: true,
    });
}
