import type { RowRule, Via } from '@bx/config';
import type { Json, JsonObject } from '@bx/contract';
import { plainName } from '../field-names.js';

export type WhereRule = RowRule & { where: string };
export type ViaRule = RowRule & { via: Via };

/** A rule as it applies to one person. */
export interface RecordTest {
  readonly rule: RowRule;
  /** The fields that it reads. */
  readonly needs: string[];
  /** Why `admits` may have no answer. */
  readonly obstacle: string;
  /** True for an object that has all the fields that it reads. */
  recognises(object: JsonObject): boolean;
  admits(record: Json): boolean | undefined;
}

export function isWhereRule(rule: RowRule): rule is WhereRule {
  return rule.where !== undefined;
}

export function isViaRule(rule: RowRule): rule is ViaRule {
  return rule.via !== undefined;
}

/** As people and models are shown it. */
export function ruleText({ where, via }: RowRule): string {
  return where ?? `${via?.field} names a record that you may see in ${via?.operation}`;
}

export function listsField(
  rule: RowRule,
  list: 'nested' | 'ignore' | 'envelope',
  field: string,
): boolean {
  return rule[list].some((name) => plainName(name) === plainName(field));
}
