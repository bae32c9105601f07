import type { MaskKind, MaskSetting, RoleConfig, TextPattern } from '@bx/config';
import { plainName, segmentsOf } from '../field-names.js';
import { MaskedName } from './masked-name.js';

export const STRICTNESS: Record<MaskKind, number> = { partial: 1, token: 2, redact: 3 };

export interface MaskRule {
  /** As configured. */
  field: string;
  kind: MaskKind;
  /** A token is restored only into a field of the family that it came from. */
  family: string;
  role?: string;
}

/** One role's masks by name. Its exceptions lift these, and no other role's. */
export type RoleMasks = Pick<RoleConfig, 'mask' | 'maskExcept'> & { name?: string };

interface Entry {
  rule: MaskRule;
  name: MaskedName;
}

interface MaskSet {
  entries: Entry[];
  exceptions: MaskedName[];
}

/**
 * What is masked, and how. A rule matches the end of a path, at any depth. A path is a list of keys
 * as the system spells them, with no array positions.
 */
export class MaskRules {
  /** By the name as configured. */
  readonly fields: Record<string, MaskKind>;
  readonly text: Partial<Record<TextPattern, MaskKind>>;
  /** Each rule's plain name, and its last part alone. */
  readonly names: string[];
  /** The roles that have masks by name. */
  readonly roles: RoleMasks[];
  private readonly sets: MaskSet[];
  private mention: RegExp | undefined;

  /** A mask that is given without its role stands alone. */
  constructor(masks: (RoleMasks | [string, MaskSetting])[], text: [TextPattern, MaskKind][] = []) {
    this.roles = masks
      .map((one) => (Array.isArray(one) ? { mask: { [one[0]]: one[1] }, maskExcept: [] } : one))
      .filter(({ mask }) => Object.keys(mask).length > 0);
    this.sets = this.roles.map(toSet);
    const rules = this.sets
      .flatMap(({ entries }) => entries.map(({ rule }) => rule))
      .sort((a, b) => STRICTNESS[a.kind] - STRICTNESS[b.kind]);
    this.fields = Object.fromEntries(rules.map(({ field, kind }) => [field, kind]));
    this.text = Object.fromEntries(text.toSorted(([, a], [, b]) => STRICTNESS[a] - STRICTNESS[b]));
    const names = rules.flatMap(({ field }) => [plainName(field), ...segmentsOf(field).slice(-1)]);
    this.names = [...new Set(names)];
  }

  get hasFields(): boolean {
    return this.sets.length > 0;
  }

  get hasText(): boolean {
    return Object.keys(this.text).length > 0;
  }

  get isEmpty(): boolean {
    return !this.hasFields && !this.hasText;
  }

  /** A text that names a masked field has the letters of one of these. */
  get spellings(): string[] {
    return this.sets.flatMap(({ entries }) => entries.flatMap(({ name }) => name.forms));
  }

  /** The patterns that the masked names stand for, and that hardly match anything else. */
  impliedText(instead?: MaskKind): MaskRules['text'] {
    const kinds: MaskRules['text'] = {};
    for (const name of ['iban', 'email'] as const) {
      const rule = this.ruleAt([name]);
      if (rule) kinds[name] = instead ?? rule.kind;
    }
    return kinds;
  }

  /** The strictest of the roles' rules for the last key of a path. */
  ruleAt(path: string[]): MaskRule | undefined {
    const keys = undotted(path);
    if (!this.mayBeNamedIn(plainName(keys.join('')))) return undefined;
    const found = this.sets.flatMap((set) => entriesAt(set, keys));
    // Among equals, a field's own rule says which family its tokens are of.
    const own = found.filter(({ name }) => name.isNameOf(keys));
    return strictest([...own, ...found].map(({ rule }) => rule));
  }

  /** The rule that hides a path: its own, or that of a field above it. */
  ruleOver(path: string[], from = 0): MaskRule | undefined {
    const keys = undotted(path);
    const start = undotted(path.slice(0, from)).length;
    const rules = keys.slice(start).map((_, more) => this.ruleAt(keys.slice(0, start + more + 1)));
    return strictest(rules.filter((rule) => !!rule));
  }

  /** True if the path is listed under `maskExcept` by every role that has masks. */
  isExcepted(path: string[]): boolean {
    const keys = undotted(path);
    return this.sets.every(({ exceptions }) => exceptions.some((one) => excepts(one, keys)));
  }

  /** An exception frees a field from its name, or else, if no name catches it, from repeats. */
  mayRepeatIn(path: string[]): boolean {
    const keys = undotted(path);
    const isCaught = ({ entries }: MaskSet): boolean =>
      entries.some(({ name }) => name.isPartOf(keys));
    return this.isExcepted(path) && !this.sets.some(isCaught);
  }

  /** A quick test, which is true of every text that holds a masked name. */
  mayBeNamedIn(text: string): boolean {
    this.mention ??= mentionOf(this.spellings);
    return this.mention.test(text);
  }

  /** True if these masks hide a field that the others show, or hide it more strictly. */
  hidesMoreThan(other: MaskRules): boolean {
    const named = [...this.roles, ...other.roles].flatMap(({ mask, maskExcept }) => [
      ...Object.keys(mask),
      ...maskExcept,
    ]);
    const strictness = (rules: MaskRules, field: string): number => {
      const rule = rules.ruleOver([field]);
      return rule ? STRICTNESS[rule.kind] : rules.mayRepeatIn([field]) ? -1 : 0;
    };
    return (
      this.hasFields && named.some((field) => strictness(this, field) > strictness(other, field))
    );
  }
}

function toSet({ name: role, mask, maskExcept }: RoleMasks): MaskSet {
  const entries = Object.entries(mask).map(([field, setting]) => {
    const [kind, family] =
      typeof setting === 'string' ? [setting, field] : (['token', setting.token] as const);
    return { rule: { field, kind, family: plainName(family), role }, name: new MaskedName(field) };
  });
  return {
    entries: entries.sort((a, b) => b.name.plain.length - a.name.plain.length),
    exceptions: maskExcept.map((field) => new MaskedName(field)),
  };
}

/** Within a role the closer setting decides: a field's own name, or a longer exception. */
function entriesAt({ entries, exceptions }: MaskSet, keys: string[]): Entry[] {
  const freed = exceptions.filter((one) => excepts(one, keys));
  const own = entries.filter(
    ({ name }) =>
      name.isNameOf(keys) && freed.every(({ plain }) => plain.length <= name.plain.length),
  );
  if (own.length > 0 || freed.length > 0) return own;
  return entries.filter(({ name }) => name.isPartOf(keys));
}

/** A field's annotations, such as `unit@odata.type`, go with it. */
function excepts(exception: MaskedName, keys: string[]): boolean {
  return exception.isNameOf(keys.map((key) => key.replace(/(?<=.)@.*/, '')));
}

function strictest(rules: MaskRule[]): MaskRule | undefined {
  return rules.toSorted((a, b) => STRICTNESS[b.kind] - STRICTNESS[a.kind])[0];
}

function undotted(path: string[]): string[] {
  return path.length === 0 ? [] : path.join('.').normalize('NFKC').split('.');
}

function mentionOf(forms: string[]): RegExp {
  const spellings = forms.map((form) => [...form].join(String.raw`[\W_]{0,2}`));
  const FULL_WIDTH_LETTER = '[Ａ-Ｚａ-ｚ]';
  return new RegExp([...spellings, FULL_WIDTH_LETTER].join('|'), 'i');
}
