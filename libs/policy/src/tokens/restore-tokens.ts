import { BxError } from '@bx/errors';
import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/json';
import { segmentsOf } from '../field-names.js';
import { mapLeaves } from '../leaves.js';
import type { MaskRules } from '../masks/mask-rules.js';
import { TextMasker } from '../masks/text-masker.js';
import type { CallTokens, VaultEntry } from './call-tokens.js';
import { equalitiesIn, equalityFields } from './equalities.js';
import { isToken } from './tokenizer.js';

/**
 * Puts real values in place of tokens, in an equality filter or an assignment. The field must be
 * of the token's own family and tokenised for this caller, so the value can only come back masked.
 */
export class TokenRestorer {
  private readonly known: Map<string, VaultEntry[]>;
  private readonly text: TextMasker;

  constructor(
    private readonly rules: MaskRules,
    private readonly tokens: CallTokens,
    entries: VaultEntry[],
  ) {
    this.known = Map.groupBy(entries, ({ token }) => token);
    this.text = new TextMasker(rules.text, tokens);
  }

  restore(effect: 'read' | 'write', args: JsonObject): JsonObject {
    return mapLeaves(args, (leaf, path) => {
      if (isToken(leaf)) {
        if (effect === 'write') return this.assigned(path, leaf);
        return this.compared(equalityFields(path), leaf) ?? leaf;
      }
      return typeof leaf === 'string' ? this.inFilter(path, leaf) : leaf;
    }) as JsonObject;
  }

  private assigned(path: string[], token: string): Json {
    const field = path.flatMap(segmentsOf);
    const value = this.valueFor(field, token);
    if (value !== undefined) return value;

    const name = field.at(-1) ?? '';
    const isItsField = this.known.get(token)?.some(({ family }) => family === name);
    if (!isItsField && !this.rules.ruleOver(field) && !this.rules.names.includes(name))
      return token;
    const message = `The argument ${path.join('.')} holds a masked value that cannot be restored there, and would overwrite the real one. Pass a token that was read from the same kind of field, or leave it out.`;
    throw new BxError('denied', message);
  }

  private compared(fields: string[][], token: string): Json | undefined {
    for (const field of fields) {
      const value = this.valueFor(field, token);
      if (value !== undefined) return value;
    }
    if (this.known.has(token) || !fields.some((field) => this.rules.ruleAt(field)))
      return undefined;
    // Sent as it is, it would match nothing, and that would look like an answer.
    throw new BxError('invalid_arguments', `${token} is not a known token. Read its record again.`);
  }

  private inFilter(path: string[], text: string): string {
    return equalitiesIn(path, text).reduceRight((result, { field, token, quote, literal }) => {
      const value = this.compared([field], token);
      if (value === undefined) return result;
      return (
        result.slice(0, literal[0]) + toLiteral(value, quote || "'") + result.slice(literal[1])
      );
    }, text);
  }

  private valueFor(field: string[], token: string): Json | undefined {
    const rule = this.rules.ruleAt(field);
    if (rule && rule.kind !== 'token') return undefined;
    const wanted = rule?.family ?? field.at(-1);
    const entry = this.known.get(token)?.find(({ family }) => family === wanted);
    if (!entry || !(rule || this.text.becomesToken(scalarText(entry.value)))) return undefined;
    this.tokens.noteRestored(entry);
    return entry.value;
  }
}

function toLiteral(value: Json, quote: string): string {
  if (isJsonObject(value) || scalarText(value).includes('\\')) {
    throw new BxError('invalid_arguments', "This token's value cannot be written in a filter.");
  }
  if (typeof value !== 'string') return scalarText(value);
  return quote + value.replaceAll(quote, quote + quote) + quote;
}
