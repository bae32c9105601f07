import type { Field, Operation } from '@bx/plugin';
import { plainName, segmentsOf } from '../field-names.js';

/** What flows read of an entry in the catalog. */
export type FlowOperation = Pick<
  Operation,
  'name' | 'effect' | 'parameters' | 'returns' | 'offers' | 'tables'
>;

export interface DeclaredField {
  path: string[];
  type: string;
}

/** The fields that hold no declared others. */
export function declaredLeaves(fields: Field[], above: string[] = []): DeclaredField[] {
  return fields.flatMap(({ name, type, fields: inner = [] }) =>
    inner.length > 0 ? declaredLeaves(inner, [...above, name]) : { path: [...above, name], type },
  );
}

/** `paths` goes deeper than `fields`, but has no types. */
export function resultLeaves({ returns }: FlowOperation): DeclaredField[] {
  const typed = declaredLeaves(returns.fields);
  const paths = returns.paths ?? [];
  const known = new Set([
    ...typed.map(({ path }) => path.join('.')),
    ...paths.map((path) => path.slice(0, Math.max(0, path.lastIndexOf('.')))),
  ]);
  const deeper = paths.filter((path) => !known.has(path));
  return [...typed, ...deeper.map((path) => ({ path: path.split('.'), type: 'Any' }))];
}

/** Its values are from a fixed list, or are dates or flags. */
export function isClosedType(type: string): boolean {
  return !/\b(str|Any|dict|list(?!\[)|File|int|float|Decimal)\b/.test(openPartOf(type));
}

export function canHoldText(type: string): boolean {
  return /\b(str|Any|dict|list(?!\[)|File)\b/.test(openPartOf(type));
}

function openPartOf(type: string): string {
  return type.replace(/"(?:[^"\\]|\\.)*"|date(-time)? str/g, '');
}

/** A name in the config stands for that field at any depth, in any spelling, and all within it. */
export function isNamedBy(name: string, path: string[]): boolean {
  return `.${path.map(plainName).join('.')}.`.includes(`.${segmentsOf(name).join('.')}.`);
}

export function isDeclaredIn(leaves: DeclaredField[], name: string): boolean {
  return leaves.some(({ path }) => isNamedBy(name, path));
}
