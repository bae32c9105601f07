import type { CallTokens } from '../tokens/call-tokens.js';
import { Concealer } from './concealer.js';
import { Headers } from './headers.js';
import type { MaskRules } from './mask-rules.js';
import { ScalarMasker } from './scalar-masker.js';
import { PatternMasker } from './pattern-masker.js';

/** What the walks over one call's data share. */
export interface Masking {
  rules: MaskRules;
  patterns: PatternMasker;
  /** Set once the data may repeat a masked value without having its field. */
  implied?: PatternMasker;
  concealer: Concealer;
  scalars: ScalarMasker;
  headers: Headers;
}

export function maskingFor(rules: MaskRules, tokens: CallTokens): Masking {
  const concealer = new Concealer(tokens);
  return {
    rules,
    patterns: new PatternMasker(rules.text, tokens),
    concealer,
    scalars: new ScalarMasker(rules, tokens, concealer),
    headers: new Headers(rules),
  };
}
