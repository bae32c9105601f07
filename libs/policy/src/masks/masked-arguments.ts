import { BxError, type JsonObject } from '@bx/contract';
import { leavesOf } from '../leaves.js';
import { comparedFields, isFilter } from '../tokens/equalities.js';
import { isToken } from '../tokens/tokenizer.js';
import { computesWithField, mentionsField, namesField } from './arguments/expressions.js';
import { isComparison, isCondition, purposeOf } from './arguments/operators.js';
import { mapTerms, type Term } from './arguments/terms.js';
import { labelKeyOf, pathOf } from './labels.js';
import type { MaskRules } from './mask-rules.js';
import { holdsStars } from './stars.js';

/** `amount_gt` and `if_amount` assign nothing. */
const TESTING_KEY = /^(if|where|filter)[\W_A-Z]|(_[gl]te?|[a-z][GL]te?)$/;
/** `include_amounts=True` */
const SWITCH = /^(include|exclude|with|without|show|hide)/i;

/** Refuses arguments that would reveal a masked field, or store a mask in the business system. */
export function checkMaskedArguments(
  rules: MaskRules,
  effect: 'read' | 'write',
  args: JsonObject,
): void {
  if (rules.hasFields) refuseProbes(rules, effect, args);
  if (rules.isEmpty || effect === 'read') return;

  const starred = leavesOf(args).find(({ leaf }) => typeof leaf === 'string' && holdsStars(leaf));
  if (starred) {
    const message = `The argument ${starred.path.join('.')} holds a masked value, which would overwrite the real one. Leave it out.`;
    throw new BxError('denied', message);
  }
}

/** True of a term of a write that tests a field, where the others assign one. */
export function isTest({ path, subject }: Term): boolean {
  const isCompared = subject?.test === 'equality' || subject?.test === 'other';
  const isTestingKey = (key: string): boolean =>
    TESTING_KEY.test(key) || (isComparison(key) && /^[$_]|^[gl]te?$/.test(key));
  return isCompared || isCondition(path) || path.some(isTestingKey);
}

/** Which rows a filter returns or changes, or their order, tells as much as the values would. */
function refuseProbes(rules: MaskRules, effect: 'read' | 'write', args: JsonObject): void {
  mapTerms(
    args,
    () => true,
    (term) => {
      if (isProbe(rules, effect, term)) {
        const message = `The argument ${term.path.join('.')} filters or sorts on a masked field. Only equality with one of the field's tokens is allowed.`;
        throw new BxError('denied', message);
      }
      return term.leaf;
    },
  );
}

export function isProbe(rules: MaskRules, effect: 'read' | 'write', term: Term): boolean {
  const isJudged = term.leaf !== null && (effect === 'read' || isTest(term));
  return isJudged && (testsField(rules, term) || refersToField(rules, effect, term));
}

/** The field is named by the value's key, or beside the value. */
function testsField(rules: MaskRules, term: Term): boolean {
  const { leaf, path, subject } = term;
  const isTokenised = (field: string[]): boolean => rules.ruleAt(field)?.kind === 'token';
  if (isToken(leaf) && comparedFields(rules, term).some(isTokenised)) return false;
  if (subject && namesField(rules, subject.field)) return true;

  return !isChoice(term) && namesField(rules, path);
}

/** `{ projection: { amount: 1 } }` asks for the field, which then comes masked. */
function isChoice({ leaf, path }: Term): boolean {
  if (typeof leaf === 'boolean' && SWITCH.test(path.at(-1) ?? '')) return true;
  const isFlag = typeof leaf === 'boolean' || leaf === 0 || leaf === 1;
  return isFlag && purposeOf(path.slice(-2, -1)) === 'selection';
}

/** The field is named in the value. */
function refersToField(rules: MaskRules, effect: 'read' | 'write', term: Term): boolean {
  const { leaf: text, path, subject, isOperand } = term;
  if (typeof text !== 'string') return false;
  if (computesWithField(rules, path, text)) return true;
  // Most text in a write is data, and so is what a field is compared with.
  if (effect === 'write' && !isFilter(path)) return false;
  if (subject) return purposeOf(subject.field) === 'expression' && mentionsField(rules, path, text);

  const label = labelKeyOf(path.at(-1) ?? '');
  const purpose = purposeOf(path);
  if (purpose === 'expression' || label === 'field') return mentionsField(rules, path, text);
  if (purpose === 'selection' && (label || /[(:=]|\sas\s/i.test(text))) {
    return mentionsField(rules, path, text);
  }
  return !!isOperand && !purpose && !/\s/.test(text) && !!rules.ruleAt(pathOf(text));
}
