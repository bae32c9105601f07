import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { leavesOf } from '../../leaves.js';
import { jsonIn } from '../json-text.js';
import { labelKeyOf, pathOf, valueKeyOf } from '../labels.js';
import { isComparison, isDirection, isEquality } from './operators.js';

/** One scalar of a call's arguments, with what its surroundings say of it. */
export interface Term {
  leaf: Json;
  /** The keys above it, without array positions. */
  path: string[];
  /** For the 5 of `["amount", ">", 5]` or `{ field: "amount", value: 5 }`. */
  subject?: { field: string[]; test: 'equality' | 'other' | 'unstated' | 'unclear' };
  /** It stands among operators or positional arguments, where a text may well name a field. */
  isOperand?: boolean;
}

type Visit = (term: Term) => Json;

const FIELD_PATH = /^[\p{L}_][\p{L}\p{N}_./]*$/u;

/**
 * A copy with each scalar replaced, also in the JSON that a text holds where `opens` says so.
 * The name and the operator of a comparison are not visited: they come with its values.
 */
export function mapTerms(args: JsonObject, opens: (path: string[]) => boolean, visit: Visit): Json {
  const walk = (term: Term): Json => {
    const { leaf: value, path } = term;
    if (Array.isArray(value)) return inList(value, term, walk);
    if (isJsonObject(value)) return inObject(value, term, walk);

    const inner = typeof value === 'string' && opens(path) ? jsonIn(value) : undefined;
    if (inner === undefined) return visit(term);
    const mapped = JSON.stringify(walk({ ...term, leaf: inner }));
    return mapped === JSON.stringify(inner) ? value : mapped;
  };
  return walk({ leaf: args, path: [] });
}

/** A comparison is `[field, operator, value]`, which Frappe begins with the kind of record. */
function inList(list: Json[], { path, subject }: Term, walk: Visit): Json {
  const isUnderOperator = isComparison(path.at(-1));
  const at = list.findIndex(isComparison);
  const name = list[at - 1];
  if (at <= 2 && at < list.length - 1 && typeof name === 'string' && FIELD_PATH.test(name)) {
    const test = isEquality(list[at]) ? 'equality' : 'other';
    return list.map((leaf, index) => {
      if (index === at || index === at - 1) return leaf;
      if (index !== at + 1) return walk({ leaf, path, isOperand: true });
      return walk({ leaf, path, subject: { field: pathOf(name), test } });
    });
  }
  const isOperand =
    isUnderOperator ||
    at >= 0 ||
    list.some((item) => typeof item !== 'string' || isDirection(item));
  return list.map((leaf) => walk({ leaf, path, subject, isOperand }));
}

function inObject(object: JsonObject, { path, subject: outer }: Term, walk: Visit): Json {
  const entries = Object.entries(object);
  const [label, name] =
    entries.find(([key, item]) => labelKeyOf(key) === 'field' && typeof item === 'string') ??
    entries.find(([key, item]) => labelKeyOf(key) === 'name' && typeof item === 'string') ??
    [];
  const isValue = (key: string): boolean => valueKeyOf(key) === 'surely';
  const others = entries.filter(([key]) => key !== label && !isValue(key)).map(([, item]) => item);
  const hasValue = entries.some(
    ([key, item]) => isValue(key) && leavesOf(item).some(({ leaf }) => leaf !== null),
  );
  const isPair = typeof name === 'string' && hasValue;
  const isOperand = others.some((item) => isComparison(item) || isDirection(item));

  return Object.fromEntries(
    entries.map(([key, leaf]) => {
      if (isPair && key === label && FIELD_PATH.test(name)) return [key, leaf];
      const subject =
        isPair && isValue(key)
          ? { field: pathOf(name), test: testAmong(others) }
          : outer && { ...outer, test: 'unclear' as const };
      return [key, walk({ leaf, path: [...path, key], subject, isOperand })];
    }),
  );
}

/** Any other member may change what is asked, as `{ matchMode: "fuzzy" }` does. */
function testAmong(members: Json[]): NonNullable<Term['subject']>['test'] {
  if (members.length === 0) return 'unstated';
  if (members.every(isEquality)) return 'equality';
  return members.some(isComparison) ? 'other' : 'unclear';
}
