import type { RowRule } from '@bx/config';
import type { Table } from '@bx/plugin';
import { plainName } from '../field-names.js';
import { declaredFields, type Operation } from '../operation.js';
import { matchesPattern } from '../patterns.js';
import { RowCondition } from '../rows/row-condition.js';
import { isWhereRule } from '../rows/row-rule.js';

const expanded = new WeakMap<Operation[], Operation[]>();

/** Row rules judge a table as they would a read that returns all its rows. */
export function readOf(query: Operation, { ruleName, name, columns, key }: Table): Operation {
  return {
    name: ruleName,
    effect: 'read',
    parameters: key ? [{ name: key }] : [],
    returns: { list: true, fields: columns },
    tables: [name],
    queriedBy: query.name,
  };
}

/** The catalog, and a read for each table that its queries offer. */
export function withTableReads(catalog: Operation[]): Operation[] {
  let all = expanded.get(catalog);
  if (!all) {
    const reads = catalog.flatMap((one) => one.offers?.map((table) => readOf(one, table)) ?? []);
    expanded.set(catalog, (all = reads.length > 0 ? [...reads, ...catalog] : catalog));
  }
  return all;
}

/** `dwh.orders` names that table. `dwh.query` and `dwh.*` name each that has the rule's fields. */
export function patternNames(pattern: string, rule: RowRule, operation: Operation): boolean {
  const { name, offers, queriedBy } = operation;
  if (offers) return false;
  if (queriedBy && matchesPattern(pattern, queriedBy)) return hasFieldsOf(rule, operation);
  return matchesPattern(pattern, name);
}

export function hasFieldsOf(rule: RowRule, read: Operation): boolean {
  const declared = declaredFields(read).map(plainName);
  const needs = isWhereRule(rule) ? [...RowCondition.of(rule).fields] : [rule.via?.field ?? ''];
  return needs.every((field) => declared.includes(plainName(field)));
}
