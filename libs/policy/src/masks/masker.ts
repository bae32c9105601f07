import type { MaskKind } from '@bx/config';
import { isJsonObject, type Json, scalarText } from '@bx/contract';
import type { CallTokens } from '../tokens/call-tokens.js';
import { jsonIn } from './json-text.js';
import { ruleForPhrase } from './labels.js';
import type { MaskRules } from './mask-rules.js';
import { type Masking, maskingFor } from './masking.js';
import { PatternMasker } from './pattern-masker.js';
import { Place } from './places.js';
import { withoutQuotedValues } from './quoted-values.js';
import { RecordWalk } from './record-walk.js';
import { Echoes, replaceEchoes } from './repeats/echoes.js';
import { Repeats } from './repeats/repeats.js';
import { Sheet } from './sheet.js';
import { REDACTED } from './stars.js';

/** Masks one call's data, and remembers which fields it touched. */
export class Masker {
  private readonly masking: Masking;
  private readonly walk: RecordWalk;
  private readonly root: Place;
  /** A sheet's header is on its first page only. */
  private readonly sheets = new Map<Place, Sheet>();

  constructor(
    private readonly rules: MaskRules,
    private readonly tokens: CallTokens,
  ) {
    this.masking = maskingFor(rules, tokens);
    this.walk = new RecordWalk(this.masking);
    this.root = new Place(rules);
  }

  get maskedFields(): Set<string> {
    return this.masking.concealer.maskedFields;
  }

  /** Those whose whole text gave way to a note. */
  get withheldFields(): Set<string> {
    return this.masking.concealer.withheldFields;
  }

  /** The fields that a call asks for name the cells of rows that come without a header. */
  noteRequest(args: Json): void {
    if (!this.rules.hasFields) return;
    this.masking.headers.noteRequest(args);
    if (this.masking.headers.isSelective) this.implyPatterns();
  }

  /** True of a text that would, as a label or a heading, cause the values by it to be masked. */
  namesField(text: string): boolean {
    return !!ruleForPhrase(this.rules, text);
  }

  /** `within` is the path of the value inside the response. A list's pages must come in order. */
  mask(value: Json, within: string[] = []): Json {
    if (this.rules.isEmpty) return value;
    const place = within.reduce((parent, key) => parent.child(key), this.root);
    if (!Array.isArray(value) || !value.some((row) => isJsonObject(row) || Array.isArray(row))) {
      return this.maskRecord(value, place);
    }
    return value.map((row, at) => {
      if (!Array.isArray(row) || place.rule) return this.maskRecord(row, place);
      const places = this.sheetAt(place, row.length).placesOf(row, value[at + 1]);
      return this.maskRecord(row, place, places);
    });
  }

  /** For text that is not searched for fields: bx's own sentences, and what a role has released. */
  maskMessage(text: string): string {
    if (jsonIn(text) !== undefined) return scalarText(this.mask(text));
    const { patterns, concealer } = this.masking;
    const masked = patterns.mask(this.tokens.withoutEchoes(text));
    if (masked !== text) concealer.note(this.root);
    return masked;
  }

  /** Removes from a text what the masks hide in `source`, however short. */
  maskRepeats(text: string, source: Json): string {
    this.walk.over(source, this.root);
    const echoes = new Echoes<string>();
    for (const { value } of this.masking.scalars.values.hidden) echoes.add(value, () => REDACTED);
    // The 5 of `v5` is no amount.
    const found = echoes
      .find(text)
      .filter(({ context, start, end }) => context !== 'code' || end - start > 3);
    return replaceEchoes(text, found, () => REDACTED);
  }

  /** An error's text often repeats its own fields, so their values are removed from it too. */
  maskErrorBody(body: Json): string {
    this.implyPatterns('redact');
    return this.maskRepeats(scalarText(withoutQuotedValues(this.rules, this.mask(body))), body);
  }

  /** `$select=label` drops the `iban` by which its repeat would be known, so its form must do. */
  private implyPatterns(kind?: MaskKind): void {
    this.masking.implied = new PatternMasker(this.rules.impliedText(kind), this.tokens);
  }

  /** Few records repeat a hidden value, so only those are walked twice. */
  private maskRecord(record: Json, place: Place, cells?: Place[]): Json {
    const masked = this.walk.over(record, place, cells);
    const suspects = this.masking.scalars.values.suspects();
    const repeats = suspects && Repeats.among(suspects, record, place);
    return repeats ? this.walk.over(record, place, cells, repeats) : masked;
  }

  private sheetAt(place: Place, width: number): Sheet {
    const sheet =
      this.sheets.get(place) ??
      new Sheet(this.rules, place, this.masking.headers.ofWidth([], width));
    this.sheets.set(place, sheet);
    return sheet;
  }
}
