import { fieldsNamedIn, type Language, shortestCall } from '@bx/catalog';
import type { Operation } from '@bx/plugin';
import type { Turn } from '../conversation.js';

const MAX_GROUPS = 4;
const MAX_FIELDS = 6;

/** A small model picks an operation by the sound of its name, unless told where the fields are. */
export function locateFields(
  goal: string,
  operations: Operation[],
  language: Language,
): Turn | undefined {
  const places = fieldsNamedIn(goal, operations)
    .toSorted((a, b) => b.fields.length - a.fields.length)
    .slice(0, MAX_GROUPS)
    .map(({ fields, owners }) => {
      const names = owners.map((owner) => shortestCall(owner, language));
      return `${fields.slice(0, MAX_FIELDS).join(', ')} in ${names.join(' or ')}`;
    });
  if (places.length === 0) return undefined;
  return { kind: 'fields', text: `(Fields that may help: ${places.join('; ')}.)` };
}
