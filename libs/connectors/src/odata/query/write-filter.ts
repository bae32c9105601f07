import { NUMBER_TYPES } from '../decode.js';
import { conform, toLiteral } from '../encode.js';
import type { Member, Version } from '../metadata/model.js';
import type { Expression } from './expression.js';
import { contentOf, textOf, type Token } from './tokens.js';

const NUMERAL = /^(-?[\d.]+(?:e[-+]?\d+)?)[mldf]?$/i;
const CONTAINS =
  /'(?:[^']|'')*'|\bcontains\(\s*((?:\w+\()?[\p{L}\p{N}_/]+\)?)\s*,\s*('(?:[^']|'')*')\s*\)/gu;

/** Code writes one syntax for both versions. Each literal is spelt as its field's type demands. */
export function writeFilter({ tokens, compared }: Expression, version: Version): string {
  const text = textOf(
    tokens.map((token, at) => {
      const member = compared.get(at);
      return member ? { ...token, text: literalFor(token, member, version) } : token;
    }),
  );
  if (version === 4) return text;
  return text.replace(CONTAINS, (whole, field?: string, part?: string) =>
    field ? `substringof(${part},${field})` : whole,
  );
}

function literalFor(token: Token, member: Member, version: Version): string {
  const isNumber = NUMBER_TYPES.has(member.type);
  const isSpecial = /^(Date|Time|Guid)/.test(member.type);
  if (!isNumber && !isSpecial) return token.text;
  const written = token.kind === 'value' ? token.text : contentOf(token);
  const value = isNumber ? written.replace(NUMERAL, '$1') : written;
  try {
    return toLiteral(conform(value, { ...member, isList: false }), member, version);
  } catch (error) {
    // `quantity gt 1.5` is in order. Text is not: some databases would compare it, and be wrong.
    if (token.kind === 'text' || (isSpecial && token.kind === 'value')) throw error;
    return token.text;
  }
}
