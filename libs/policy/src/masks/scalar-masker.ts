import { type Json, scalarText } from '@bx/contract';
import type { CallTokens } from '../tokens/call-tokens.js';
import type { Concealer } from './concealer.js';
import type { MaskRule, MaskRules } from './mask-rules.js';
import type { Place } from './places.js';
import { type Origin, OWN_FIELDS } from './repeats/hidden.js';
import { RecordValues } from './repeats/record-values.js';
import type { Repeats } from './repeats/repeats.js';
import { Marker } from './repeats/sieve.js';
import { inText } from './stars.js';

/**
 * Hides single values, and takes repeats out of the others. The methods that run for every field
 * have no closures, each of which would cost an allocation.
 */
export class ScalarMasker {
  readonly values = new RecordValues();
  origin: Origin = OWN_FIELDS;
  private repeats: Repeats | undefined;
  private readonly marker: Marker | undefined;

  constructor(
    rules: MaskRules,
    private readonly tokens: CallTokens,
    private readonly concealer: Concealer,
  ) {
    this.marker = rules.hasFields ? new Marker(rules.spellings) : undefined;
  }

  /** A second pass over a record is given the values that the first one hid. */
  beginRecord(repeats?: Repeats): void {
    this.values.reset();
    this.repeats = repeats;
  }

  markOf(text: string): number {
    return this.marker ? this.marker.markOf(text) : 0;
  }

  hide(value: Json, rule: MaskRule, place: Place): string {
    this.concealer.note(place);
    const masked = this.concealer.conceal(value, rule);
    if (masked !== value) this.values.addHidden({ value, rule, place, origin: this.origin });
    return masked;
  }

  number(value: Json, place: Place): Json {
    const digits =
      typeof value === 'number' ? `${Math.abs(value)}` : scalarText(value).replace(/^-|E0$/g, '');
    const masked = this.prose(digits, place);
    return masked === digits ? value : masked;
  }

  prose(text: string, place: Place, mark = this.markOf(text)): string {
    this.values.addClear(text, mark, this.origin);
    return this.repeats || this.tokens.hasRestored ? this.withoutRepeats(text, place) : text;
  }

  /** Keys must stay distinct, so one that repeats a masked value always becomes a token. */
  key(name: string): string {
    this.values.addClear(name, this.markOf(name), this.origin);
    return this.repeats?.isKey(name) ? this.tokens.issue(name) : this.tokens.withoutEchoes(name);
  }

  private withoutRepeats(text: string, place: Place): string {
    const { concealer, origin } = this;
    const rest = this.repeats?.replace(text, { place, origin }, ({ value, rule }, isWhole) => {
      const masked = concealer.conceal(value, rule);
      return isWhole ? masked : inText(masked);
    });
    const masked = this.tokens.withoutEchoes(rest ?? text);
    if (masked !== text) concealer.note(place);
    return masked;
  }
}
