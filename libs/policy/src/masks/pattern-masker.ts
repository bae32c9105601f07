import type { MaskKind, TextPattern } from '@bx/config';
import { plainName } from '../field-names.js';
import type { CallTokens } from '../tokens/call-tokens.js';
import { type MaskRules, STRICTNESS } from './mask-rules.js';
import { partial, REDACTED } from './stars.js';
import { findPatterns, type Span } from './text-patterns.js';

interface Finding {
  start: number;
  end: number;
  kind: MaskKind;
  patterns: Set<TextPattern>;
}

/** Masks e-mail addresses, card numbers and the like, wherever in a text they are. */
export class PatternMasker {
  private readonly patterns: TextPattern[];

  constructor(
    private readonly kinds: MaskRules['text'],
    private readonly tokens: CallTokens,
  ) {
    this.patterns = Object.keys(kinds) as TextPattern[];
  }

  /** A text that is one match is masked like a field, and its token may go back into `field`. */
  mask(text: string, field?: string): string {
    if (this.patterns.length === 0) return text;
    let result = '';
    let position = 0;
    for (const { start, end, kind, patterns } of this.find(text)) {
      const found = text.slice(start, end);
      const isWhole = found === text;
      let shown = kind === 'partial' ? partial(found) : REDACTED;
      if (kind === 'token') {
        const names = [...patterns, ...(isWhole && field ? [field] : [])];
        for (const name of names) shown = this.tokens.issue(found, plainName(name));
      } else if (!isWhole) shown = `[${shown}]`;
      result += text.slice(position, start) + shown;
      position = end;
    }
    return result + text.slice(position);
  }

  /** Keys must stay distinct, so what is found in one always becomes a token. */
  maskKey(key: string): string {
    return this.patterns.length > 0 && this.find(key).length > 0 ? this.tokens.issue(key) : key;
  }

  /** True if the text would come back as one token, whichever field it was in. */
  becomesToken(text: string): boolean {
    const [first] = this.find(text);
    return first?.kind === 'token' && first.end - first.start === text.length;
  }

  private find(text: string): Finding[] {
    const findings: Finding[] = [];
    for (const span of findPatterns(text, this.patterns)) this.merge(findings, span);
    return findings;
  }

  private merge(findings: Finding[], { start, end, pattern }: Span): void {
    const kind = this.kinds[pattern] ?? 'redact';
    const last = findings.at(-1);
    if (!last || start >= last.end) {
      findings.push({ start, end, kind, patterns: new Set([pattern]) });
      return;
    }
    last.end = Math.max(last.end, end);
    last.patterns.add(pattern);
    if (STRICTNESS[kind] > STRICTNESS[last.kind]) last.kind = kind;
  }
}
