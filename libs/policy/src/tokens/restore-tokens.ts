import { BxError, isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { segmentsOf } from '../field-names.js';
import { isCondition, purposeOf } from '../masks/arguments/operators.js';
import { mapTerms } from '../masks/arguments/terms.js';
import type { MaskRules } from '../masks/mask-rules.js';
import { isTest } from '../masks/masked-arguments.js';
import { PatternMasker } from '../masks/pattern-masker.js';
import type { CallTokens, VaultEntry } from './call-tokens.js';
import { comparedFields, equalitiesIn } from './equalities.js';
import { isToken } from './tokenizer.js';

/**
 * Puts real values in place of tokens, in an equality filter or an assignment. The field must be
 * of the token's own family and tokenised for this caller, so the value can only come back masked.
 */
export class TokenRestorer {
  private readonly known: Map<string, VaultEntry[]>;
  private readonly text: PatternMasker;

  constructor(
    private readonly rules: MaskRules,
    private readonly tokens: CallTokens,
    entries: VaultEntry[],
  ) {
    this.known = Map.groupBy(entries, ({ token }) => token);
    this.text = new PatternMasker(rules.text, tokens);
  }

  restore(effect: 'read' | 'write', args: JsonObject): JsonObject {
    // JSON in any other text, such as a message's body, could carry the value to someone else.
    const isQuery = (path: string[]): boolean =>
      effect === 'read' ? purposeOf(path) === 'expression' : isCondition(path);
    return mapTerms(args, isQuery, (term) => {
      const { leaf, path, subject } = term;
      if (!isToken(leaf)) return typeof leaf === 'string' ? this.inFilter(path, leaf) : leaf;
      if (effect === 'read' || isTest(term)) {
        return this.compared(comparedFields(this.rules, term), leaf) ?? leaf;
      }
      const isLabelled =
        subject && !this.rules.ruleOver(path) && this.rules.ruleOver(subject.field);
      return this.assigned(path, isLabelled ? subject.field : path, leaf);
    }) as JsonObject;
  }

  private assigned(path: string[], field: string[], token: string): Json {
    const value = this.valueFor(field, token);
    if (value !== undefined) return value;

    const name = lastName(field);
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
    const wanted = rule?.family ?? lastName(field);
    const entry = this.known.get(token)?.find(({ family }) => family === wanted);
    if (!entry || !(rule || this.text.becomesToken(scalarText(entry.value)))) return undefined;
    this.tokens.noteRestored(entry);
    return entry.value;
  }
}

function lastName(field: string[]): string {
  return segmentsOf(field.at(-1) ?? '').at(-1) ?? '';
}

function toLiteral(value: Json, quote: string): string {
  if (isJsonObject(value) || scalarText(value).includes('\\')) {
    throw new BxError('invalid_arguments', "This token's value cannot be written in a filter.");
  }
  if (typeof value !== 'string') return scalarText(value);
  return quote + value.replaceAll(quote, quote + quote) + quote;
}
