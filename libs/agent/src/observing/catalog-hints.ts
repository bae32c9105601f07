import { type Language, MAX_OWNERS, shortestCall } from '@bx/catalog';
import type { Cell, CellFact } from '@bx/contract';
import type { Operation } from '@bx/plugin';

/** Which of the caller's lists has the argument or the field that a failed cell missed. */
export function whereToFind(cell: Cell, operations: Operation[]): string[] {
  const lists = operations.filter(isList);
  const spelt = (some: Operation[]): string =>
    some.map((one) => shortestCall(one, languageOf(cell))).join(' and ');

  const argument = failedCall(cell)?.argument;
  const takers = lists.filter(({ parameters }) => parameters.some(({ name }) => name === argument));
  if (takers.length > MAX_OWNERS) return [];
  if (takers.length > 0) return [`"${argument}" is an argument of ${spelt(takers)}.`];

  const field = argument ?? missingField(cell)?.field;
  const owners = ownersOf(field, operations);
  if (owners.length === 0 || owners.length > MAX_OWNERS) return [];
  return [
    `"${field}" is a field in the rows of ${spelt(owners)}. A merge repeats each row that has several matches there, which inflates totals: filter by the matching ids, or first reduce that side to one row for each id.`,
  ];
}

/** The call that ended the cell, and not one whose error the code caught. */
export function failedCall({
  facts,
  error,
}: Cell): (CellFact & { code: 'call_failed' }) | undefined {
  const call = facts.find((fact) => fact.code === 'call_failed');
  return call?.errorCode === error?.code ? call : undefined;
}

export function missingField({ facts }: Cell): (CellFact & { code: 'missing_field' }) | undefined {
  return facts.find((fact) => fact.code === 'missing_field');
}

export function ownersOf(field: string | undefined, operations: Operation[]): Operation[] {
  return operations
    .filter(isList)
    .filter(({ returns }) => returns.fields.some(({ name }) => name === field));
}

export function isList({ effect, returns }: Operation): boolean {
  return effect === 'read' && returns.list;
}

export function languageOf({ language }: Cell): Language {
  return language === 'python' ? language : 'javascript';
}
