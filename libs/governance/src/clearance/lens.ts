import { type Json, scalarText, type Withheld } from '@bx/contract';
import {
  CallTokens,
  Masker,
  masksCover,
  matchesAny,
  type ReadRights,
  type Rights,
  rowsCover,
  type Tokenizer,
} from '@bx/policy';
import { hiddenFromQuery } from './query-results.js';
import { valuesIn } from './quotation.js';
import { isFile, type Sighting } from './sightings.js';
import { withinRows } from './within-rows.js';

/** Why something is kept from a viewer. */
export type Reason = Pick<Withheld, 'code' | 'fields'>;

export const UNCHECKED: Reason = { code: 'unchecked', fields: [] };
const HIDDEN_ROWS: Reason = { code: 'hidden_rows', fields: [] };

/** What a viewer is left with of a sighting, and why if that is not all of it. */
export interface View {
  shown: Json;
  reason?: Reason;
}

/**
 * One viewer's masks and row rules, held over what a session saw. Those that the session was under
 * itself have been applied already, and are not applied again.
 */
export class Lens {
  private readonly own: ReadRights;
  private latest?: { callId?: string; masker: Masker };

  constructor(
    private readonly rights: Rights,
    private readonly tokenizer: Tokenizer,
  ) {
    this.own = rights.readRights;
  }

  view(sighting: Sighting, session: ReadRights): View {
    const { value } = sighting;
    const scoped = this.scope(sighting, session);
    const { shown, reason } = this.mask({ ...sighting, value: scoped }, session);
    return { shown, reason: isSame(scoped, value) ? reason : HIDDEN_ROWS };
  }

  private scope(sighting: Sighting, session: ReadRights): Json {
    const { kind, operation, value } = sighting;
    if (kind === 'typed') return value;
    if (rowsCover(this.own, session, kind === 'read' ? operation : undefined)) return value;
    return hiddenFromQuery(this.rights, sighting).hasRows
      ? null
      : withinRows(this.rights, sighting);
  }

  /** The masks alone, without the row rules. */
  mask(sighting: Sighting, session: ReadRights): View {
    const { kind, value } = sighting;
    if (kind === 'typed') return this.maskTyped(sighting);
    // Masks never touched a write's arguments: the code or the goal may have spelled them out.
    if (kind !== 'arguments' && masksCover(this.own, session)) return { shown: value };
    if (this.cannotMask(sighting)) return { shown: null, reason: UNCHECKED };
    const { hasValues, fields } = hiddenFromQuery(this.rights, sighting);
    if (hasValues) {
      return {
        shown: null,
        reason: fields.length > 0 ? { code: 'hidden_fields', fields } : UNCHECKED,
      };
    }

    const masker = this.maskerFor(sighting);
    const shown = this.pathsOf(sighting).reduce((data, path) => masker.mask(data, path), value);
    if (isSame(shown, value)) return { shown };
    return { shown, reason: { code: 'hidden_fields', fields: [...masker.maskedFields] } };
  }

  /** Masks also catch `amount = 0` and `amount=total`, which give nothing away. */
  private maskTyped(sighting: Sighting): View {
    const text = scalarText(sighting.value);
    const masker = this.maskerFor(sighting);
    const shown = scalarText(masker.mask(text));
    const keepsValues = shown === text || valuesIn(text).isSubsetOf(valuesIn(shown));
    if (keepsValues && masker.maskMessage(text) === text) return { shown: text };
    return { shown, reason: { code: 'hidden_fields', fields: [...masker.maskedFields] } };
  }

  /** The chunks of one read share a masker, which remembers a sheet's header row. */
  private maskerFor({ kind, callId, args = {} }: Sighting): Masker {
    if (!this.latest || kind !== 'read' || this.latest.callId !== callId) {
      this.latest = {
        callId,
        masker: new Masker(this.rights.masks, new CallTokens(this.tokenizer)),
      };
      if (kind === 'read') this.latest.masker.noteRequest(args);
    }
    return this.latest.masker;
  }

  /** A file has no fields or text to check, and plain text has no fields. */
  private cannotMask({ operation = '', value }: Sighting): boolean {
    const { masks } = this.rights;
    const isBlind = isFile(value) ? !masks.isEmpty : typeof value === 'string' && masks.hasFields;
    return isBlind && !matchesAny(this.own.unmaskable ?? [], operation);
  }

  /** Rows from an unknown place may have come from any that a dotted mask names. */
  private pathsOf({ path = [] }: Sighting): string[][] {
    if (path) return [path];
    const named = Object.keys(this.own.masks).map((field) => field.split('.').slice(0, -1));
    return [[], ...named.filter((above) => above.length > 0)];
  }
}

function isSame(a: Json, b: Json): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}
