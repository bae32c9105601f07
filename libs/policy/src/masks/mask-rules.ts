import type { MaskKind, MaskSetting, TextPattern } from '@bx/config';
import { plainName, segmentsOf } from '../field-names.js';

export const STRICTNESS: Record<MaskKind, number> = { partial: 1, token: 2, redact: 3 };

export interface MaskRule {
  /** As configured. */
  field: string;
  kind: MaskKind;
  /** A token is restored only into a field of the family that it came from. */
  family: string;
}

/** What is masked, and how. A field's rule matches the end of a path, at any depth. */
export class MaskRules {
  /** By the name as configured. */
  readonly fields: Record<string, MaskKind>;
  readonly text: Partial<Record<TextPattern, MaskKind>>;
  /** Each rule's plain name, and its last part alone. */
  readonly names: string[];
  private readonly byName: Map<string, MaskRule>;

  constructor(fields: [string, MaskSetting][], text: [TextPattern, MaskKind][] = []) {
    const rules = fields.map(toRule).sort((a, b) => STRICTNESS[a.kind] - STRICTNESS[b.kind]);
    this.byName = new Map(rules.map((rule) => [plainName(rule.field), rule]));
    this.fields = Object.fromEntries(rules.map(({ field, kind }) => [field, kind]));
    this.text = Object.fromEntries(text.toSorted(([, a], [, b]) => STRICTNESS[a] - STRICTNESS[b]));
    const lastParts = rules.flatMap(({ field }) => segmentsOf(field).slice(-1));
    this.names = [...new Set([...this.byName.keys(), ...lastParts])];
  }

  get hasFields(): boolean {
    return this.byName.size > 0;
  }

  get hasText(): boolean {
    return Object.keys(this.text).length > 0;
  }

  get isEmpty(): boolean {
    return !this.hasFields && !this.hasText;
  }

  /** The strictest rule for a path, which is made of segments and has no array positions. */
  ruleAt(path: string[]): MaskRule | undefined {
    let found: MaskRule | undefined;
    let name = '';
    for (const segment of path.toReversed()) {
      const rule = this.byName.get((name = segment + name));
      if (rule && (!found || STRICTNESS[rule.kind] > STRICTNESS[found.kind])) found = rule;
    }
    return found;
  }

  /** The rule that hides a path: its own, or that of a field above it. */
  ruleOver(path: string[]): MaskRule | undefined {
    for (let length = 1; length <= path.length; length++) {
      const rule = this.ruleAt(path.slice(0, length));
      if (rule) return rule;
    }
    return undefined;
  }
}

function toRule([field, setting]: [string, MaskSetting]): MaskRule {
  return typeof setting === 'string'
    ? { field, kind: setting, family: plainName(field) }
    : { field, kind: 'token', family: plainName(setting.token) };
}
