import { isJsonObject, type Json, scalarText } from '@bx/contract';
import { UNSPACED } from '../../field-names.js';
import { isDescriptor } from '../labels.js';
import { STRICTNESS } from '../mask-rules.js';
import type { Place } from '../places.js';
import { DISTINCTIVE_CHARS, type Echo, Echoes, replaceEchoes } from './echoes.js';
import type { Hidden, Origin, Suspects } from './hidden.js';
import { hasMoney, readingsOfValue } from './numbers.js';

/**
 * How sure it is that a likeness is a repeat. A `short` value counts only as money, and a
 * `common` one not in an id or a count, nor in another item of its list.
 */
type Strength = 'short' | 'common' | 'distinctive';

const MIN_DIGITS = 3;
const DISTINCTIVE_DIGITS = 7;
const LONG_ENOUGH = new RegExp(String.raw`(?:[\p{L}\p{N}].*){3}|[${UNSPACED}]{2}|\S{4}`, 'su');

interface Source {
  hidden: Hidden;
  strength: Strength;
  lists: Set<number>;
  items: Set<number>;
}

/** The values that are hidden in one record, to be found in the rest of it. */
export class Repeats {
  private constructor(private readonly found: Map<string, Echo<Source>[]>) {}

  /** Undefined if, on a closer look, no suspect is a repeat. */
  static among({ hidden, texts }: Suspects, record: Json, place: Place): Repeats | undefined {
    const ids = idsOf(record, place);
    const strengths = hidden.map((one) => strengthOf(one, ids));
    const areShort = strengths.every((strength) => !strength || strength === 'short');
    if (areShort && !texts.some(hasMoney)) return undefined;

    const echoes = new Echoes<Source>();
    hidden.forEach((one, at) => {
      const strength = strengths[at];
      if (strength) echoes.add(one.value, (earlier) => merged(earlier, one, strength));
    });
    const found = new Map<string, Echo<Source>[]>();
    for (const text of new Set(texts)) {
      const likely = echoes.find(text).filter(isLikely);
      if (likely.length > 0) found.set(text, likely);
    }
    return found.size > 0 ? new Repeats(found) : undefined;
  }

  /** A key that is a short value is more likely a field's name or a position. */
  isKey(key: string): boolean {
    return !!this.found.get(key)?.some(({ source }) => source.strength === 'distinctive');
  }

  replace(
    text: string,
    at: { place: Place; origin: Origin },
    shown: (hidden: Hidden, isWhole: boolean) => string,
  ): string {
    const echoes = this.found.get(text);
    if (!echoes || at.place.traits.mayHoldRepeats) return text;
    return replaceEchoes(text, echoes, (echo) => {
      if (isChance(echo, text, at.place, at.origin)) return undefined;
      return shown(echo.source.hidden, echo.end - echo.start === text.length);
    });
  }
}

function idsOf(record: Json, place: Place): string[] {
  const ids: string[] = [];
  if (!isJsonObject(record)) return ids;
  for (const key in record) {
    const { rule, traits } = place.child(key);
    if (!rule && traits.isIdentifier) ids.push(scalarText(record[key] ?? null));
  }
  return ids;
}

/** Undefined for a value that is not looked for. */
function strengthOf({ value, rule, place }: Hidden, ids: string[]): Strength | undefined {
  const { traits } = place;
  const isAside = traits.isDescriptor && !traits.isIdentifier && !isDescriptor(rule.field);
  if (typeof value === 'boolean' || isAside) return undefined;

  const text = scalarText(value);
  const [number] = readingsOfValue(text);
  if (number === undefined) {
    if (text.length >= DISTINCTIVE_CHARS) return 'distinctive';
    return LONG_ENOUGH.test(text) ? 'common' : undefined;
  }
  const digits = number.replace(/^[0.]+|\./g, '').length;
  if (digits >= DISTINCTIVE_DIGITS) return 'distinctive';
  // Masking "Order 512" beside an amount of 512 would only give the amount away.
  const isAlsoId = ids.includes(number) && !traits.isIdentifier;
  if (digits >= MIN_DIGITS && !isAlsoId) return 'common';
  return digits > 0 ? 'short' : undefined;
}

function merged(earlier: Source | undefined, hidden: Hidden, strength: Strength): Source {
  const source = earlier ?? { hidden, strength, lists: new Set(), items: new Set() };
  if (STRICTNESS[hidden.rule.kind] > STRICTNESS[source.hidden.rule.kind]) source.hidden = hidden;
  source.lists.add(hidden.origin.list);
  source.items.add(hidden.origin.item);
  return source;
}

function isLikely({ source, context }: Echo<Source>): boolean {
  if (source.strength === 'distinctive' || context === 'money') return true;
  return source.strength === 'common' && (!context || source.hidden.place.traits.isIdentifier);
}

function isChance(
  { source }: Echo<Source>,
  text: string,
  place: Place,
  { list, item }: Origin,
): boolean {
  const { strength, hidden, lists, items } = source;
  if (strength === 'distinctive') return false;
  // An id may come with its record's name, as in `partner_id: [3, "Eva, owes 750"]`.
  const isCounter = place.traits.isCounter && !(place.traits.isIdentifier && text.includes(' '));
  if (isCounter && !hidden.place.traits.isIdentifier) return true;
  return lists.size === 1 && lists.has(list) && !items.has(item);
}
