import { wordsOf } from '../field-names.js';
import { isDescriptor, type LabelKey, labelKeyOf, type ValueKey, valueKeyOf } from './labels.js';
import type { MaskRule, MaskRules } from './mask-rules.js';

const IDENTIFIER = /^(ids?|uuid|no|nr|num|number|key)$/;
const COUNT =
  /^(qty|quantity|count|year|version|revision|page|index|seq|sequence|line|zip|status|code|sku|plant|organi[sz]ation|period|percent|percentage|pct|stock|weight|days)$/;
const CELLS = /^(f|c|cells?|coldata|row)$/i;

/** One position in the data's shape. Rows repeat their shape, so each is worked out once. */
export class Place {
  readonly labelKey: LabelKey | undefined;
  readonly valueKey: ValueKey | undefined;
  /** False of a key that is plainly a field's name. */
  readonly mayBeData: boolean;
  /** The key as it is released, since a key can itself be an e-mail address. */
  shownName: string | undefined;
  /** Whether the call has on record that something here was masked. */
  isNoted = false;
  private readonly children = new Map<string, Place>();
  /** The first child, and the next sibling, as they last came: quicker than a look-up. */
  private first: Place | undefined;
  private next: Place | undefined;
  private knownTraits: Traits | undefined;

  constructor(
    private readonly rules: MaskRules,
    readonly path: string[] = [],
    readonly rule?: MaskRule,
    readonly name = path.at(-1) ?? '',
  ) {
    this.mayBeData = !/^[a-z_][A-Za-z_]*$/.test(name);
    this.labelKey = labelKeyOf(name);
    this.valueKey = valueKeyOf(name);
  }

  get traits(): Traits {
    return (this.knownTraits ??= traitsOf(this.rules, this.path));
  }

  child(name: string): Place {
    let place = this.children.get(name);
    if (!place) {
      const path = [...this.path, name];
      const rule = this.rule ?? this.rules.ruleOver(path, this.path.length);
      this.children.set(name, (place = new Place(this.rules, path, rule)));
    }
    return place;
  }

  /** The same, for the members of an object in turn. */
  childAfter(previous: Place | undefined, name: string): Place {
    const expected = previous ? previous.next : this.first;
    if (expected?.name === name) return expected;
    const place = this.child(name);
    if (previous) previous.next = place;
    else this.first = place;
    return place;
  }

  /** Where a value is that belongs to the field which something beside it names. */
  labelled(rule: MaskRule): Place {
    const key = `\0${rule.kind} ${rule.field}`;
    let place = this.children.get(key);
    if (!place) this.children.set(key, (place = new Place(this.rules, [rule.field], rule)));
    return place;
  }
}

interface Traits {
  isIdentifier: boolean;
  /** An id or a count, which often equals some other number by chance. */
  isCounter: boolean;
  isDescriptor: boolean;
  /** Under this key, a report's row has its cells. */
  holdsCells: boolean;
  mayHoldRepeats: boolean;
  isExcepted: boolean;
}

function traitsOf(rules: MaskRules, path: string[]): Traits {
  const word = wordsOf(path.at(-1) ?? '').at(-1) ?? '';
  const isIdentifier = IDENTIFIER.test(word);
  return {
    isIdentifier,
    isCounter: isIdentifier || COUNT.test(word),
    isDescriptor: isDescriptor(word),
    holdsCells: CELLS.test(path.at(-1) ?? ''),
    mayHoldRepeats: rules.mayRepeatIn(path),
    isExcepted: rules.isExcepted(path),
  };
}
