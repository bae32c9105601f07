import { isJsonObject, type Json, scalarText } from '@bx/contract';
import type { CallTokens } from '../tokens/call-tokens.js';
import { isToken } from '../tokens/tokenizer.js';
import type { MaskRule } from './mask-rules.js';
import type { Place } from './places.js';
import { isStars, partial, REDACTED, WITHHELD } from './stars.js';

const FIELD_NAME = /^[\p{L}_][\p{L}\p{N}_.-]{0,63}$/u;
const MAX_NOTED = 100;

/** Gives a value its masked form, and keeps the names of the fields that were touched. */
export class Concealer {
  readonly maskedFields = new Set<string>();
  readonly withheldFields = new Set<string>();
  /** Goes up whenever something is masked. */
  count = 0;

  constructor(private readonly tokens: CallTokens) {}

  conceal(value: Json, { kind, family }: MaskRule): string {
    if (kind === 'redact') return REDACTED;
    // An approver's masks go over the requester's.
    if (kind === 'token') {
      if (isStars(value)) return REDACTED;
      return isToken(value) ? value : this.tokens.issue(value, family);
    }
    if (isStars(value) || isToken(value)) return value;
    return isJsonObject(value) ? REDACTED : partial(scalarText(value));
  }

  withhold(place: Place): string {
    this.note(place);
    this.withheldFields.add(this.nameOf(place));
    return WITHHELD;
  }

  note(place: Place): void {
    this.count++;
    if (place.isNoted) return;
    place.isNoted = true;
    this.maskedFields.add(this.nameOf(place));
  }

  /** The names stay in the audit chain for good, so a key that may be data is left out. */
  private nameOf({ name, shownName = name, rule }: Place): string {
    const isName = FIELD_NAME.test(shownName) && !/\d{5}/.test(shownName);
    return isName && this.maskedFields.size < MAX_NOTED ? shownName : (rule?.field ?? '(text)');
  }
}
