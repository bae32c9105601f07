import type { MaskKind } from '@bx/config';

export const STRICTNESS: Record<MaskKind, number> = { partial: 1, token: 2, redact: 3 };

/** Splits a name at its dots, and drops case and separators: `bankAccount` is `bank_account`. */
export function segmentsOf(name: string): string[] {
  return name.split('.').map((part) => part.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''));
}

/** Which fields are masked, and how. A rule matches the end of a field's path, at any depth. */
export class MaskRules {
  /** By the name as configured. */
  readonly fields: Record<string, MaskKind> = {};
  private readonly rules: { segments: string[]; kind: MaskKind }[];

  constructor(rules: [field: string, kind: MaskKind][]) {
    const strictestFirst = rules.toSorted(([, a], [, b]) => STRICTNESS[b] - STRICTNESS[a]);
    this.rules = strictestFirst.map(([field, kind]) => ({ segments: segmentsOf(field), kind }));
    Object.assign(this.fields, Object.fromEntries(strictestFirst.toReversed()));
  }

  get isEmpty(): boolean {
    return this.rules.length === 0;
  }

  /** The last segment of each rule. */
  get leaves(): string[] {
    return this.rules.map(({ segments }) => segments.at(-1) ?? '');
  }

  /** `path` is made of segments, and leaves out array positions. */
  kindAt(path: string[]): MaskKind | undefined {
    return this.rules.find(({ segments }) =>
      segments.every((segment, index) => segment === path.at(index - segments.length)),
    )?.kind;
  }
}
