import { BxError, type JsonObject } from '@bx/contract';
import { isToken, tokensIn } from '../tokens/tokenizer.js';
import { namesField } from './arguments/expressions.js';
import { mapTerms, type Term } from './arguments/terms.js';
import { pathOf } from './labels.js';
import type { MaskRules } from './mask-rules.js';
import { isProbe } from './masked-arguments.js';

/** `salary > ?` and `salary: { _gt: $least }`, in a text that is sent with its values beside it. */
const BEFORE_VARIABLE = /([\p{L}_][\p{L}\p{N}_.]*)\s*(?:[<>=!]+|:(?:\s*\{\s*\w+\s*:)?)\s*[$@?]/gu;

export interface PlacedCall {
  effect: 'read' | 'write';
  args: JsonObject;
  /** With tokens restored. */
  clearArgs: JsonObject;
  /** Puts arguments where the config says that they go. */
  place(args: JsonObject): JsonObject | undefined;
}

/** Where config places the arguments, their names say nothing. So the request that they make is judged. */
export function checkPlacedArguments(rules: MaskRules, call: PlacedCall): void {
  const { effect, args, clearArgs } = call;
  if (!rules.hasFields || Object.values(args).every((value) => value === null)) return;
  const unrestored = tokensIn(clearArgs);
  const blank = Object.fromEntries(Object.keys(args).map((name) => [name, null]));
  // What the config asks whatever the arguments is its author's choice.
  const fixed = new Set(termsOf(call.place(blank)).map(identityOf));

  const probe = termsOf(call.place(args)).find((term) => {
    const { leaf, subject } = term;
    if (fixed.has(identityOf(term))) return testsVariable(rules, term);
    if (!isToken(leaf)) return isProbe(rules, effect, term);
    // A token that is sent as it is would match nothing, and that would look like an answer.
    if (unrestored.includes(leaf)) return isProbe(rules, effect, { ...term, leaf: '' });
    // An operator may be a code, and the parameter's name has said that this one is equality.
    return subject?.test !== 'unclear' && isProbe(rules, effect, term);
  });
  if (!probe) return;
  const place = (probe.subject?.field ?? probe.path).join('.');
  throw new BxError(
    'denied',
    `An argument goes to ${place}, where it filters or sorts on a masked field. Only equality with one of the field's tokens is allowed, through a parameter that has the field's name.`,
  );
}

function termsOf(request: JsonObject = {}): Term[] {
  const terms: Term[] = [];
  const note = (term: Term): Term['leaf'] => (terms.push(term), term.leaf);
  mapTerms(request, () => true, note);
  return terms;
}

function identityOf({ path, leaf, subject }: Term): string {
  return JSON.stringify([path, leaf, subject?.field]);
}

function testsVariable(rules: MaskRules, { leaf }: Term): boolean {
  const tests = typeof leaf === 'string' ? [...leaf.matchAll(BEFORE_VARIABLE)] : [];
  return tests.some(([, field = '']) => namesField(rules, pathOf(field).slice(-1)));
}
