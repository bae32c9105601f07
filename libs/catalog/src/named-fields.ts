import type { Operation } from '@bx/plugin';
import { termsOf } from './search-terms.js';

/** A name that more operations have says little about where to look. */
export const MAX_OWNERS = 3;

export interface NamedFields {
  fields: string[];
  owners: Operation[];
}

/** The fields whose every word is in the text, grouped by the reads that return them. */
export function fieldsNamedIn(text: string, operations: Operation[]): NamedFields[] {
  const said = new Set(termsOf(text));
  const returned = operations
    .filter(({ effect }) => effect === 'read')
    .flatMap((owner) => owner.returns.fields.map(({ name }) => ({ name, owner })));

  const named = [...Map.groupBy(returned, ({ name }) => name)]
    .map(([field, uses]) => ({ field, owners: uses.map(({ owner }) => owner) }))
    .filter(({ owners }) => owners.length <= MAX_OWNERS)
    .filter(({ field }) => {
      const terms = termsOf(field);
      return terms.length > 0 && terms.every((term) => said.has(term));
    });

  const groups = Map.groupBy(named, ({ owners }) => owners.map(({ name }) => name).join());
  return [...groups.values()].map((group) => ({
    fields: group.map(({ field }) => field),
    owners: group[0]!.owners,
  }));
}
