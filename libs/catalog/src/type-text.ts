import type { Field } from '@bx/plugin';
import { keysFirst } from './field-order.js';
import { isIdentifier, type Language } from './spelling.js';

const TOKEN = /"(?:[^"\\]|\\.)*"|list\[|[|\]]|[^|\]]+/g;

export const JAVASCRIPT_TYPES: Record<string, string> = {
  str: 'string',
  int: 'number',
  float: 'number',
  Decimal: 'number',
  bool: 'boolean',
  dict: 'object',
  list: 'unknown[]',
  None: 'null',
  Any: 'any',
};

/** How one language writes the parts of a type. */
export interface Notation {
  name: (name: string) => string;
  list: (item: string, isUnion: boolean) => string;
  union: (choices: string[]) => string;
}

/** Writes a `Field.type` in another notation. */
export function rewriteType(type: string, notation: Notation): string {
  const tokens = [...(type.match(TOKEN) ?? [])];
  const choices = (): string[] => {
    const found = new Set<string>();
    for (let token = tokens.shift(); token && token !== ']'; token = tokens.shift()) {
      if (token === 'list[') {
        const items = choices();
        found.add(notation.list(notation.union(items), items.length > 1));
      } else if (token !== '|') found.add(notation.name(token.trim()));
    }
    return found.size > 0 ? [...found] : [notation.name('Any')];
  };
  return notation.union(choices());
}

/** A type for a model to read, with the fields of its records spelt out `depth` levels down. */
export function typeText(
  { type, fields }: Pick<Field, 'type' | 'fields'>,
  language: Language,
  depth = 0,
): string {
  const isPython = language === 'python';
  const member = (field: Field): string => {
    const key = isIdentifier(field.name) ? field.name : JSON.stringify(field.name);
    if (field.name === '…') return field.name;
    return `${key}${field.required ? ' (required)' : ''}: ${typeText(field, language, depth - 1)}`;
  };
  return rewriteType(type, {
    name(name) {
      if (name === 'dict' && fields?.length && depth > 0) {
        return `{${fields.map(member).join(', ')}}`;
      }
      return isPython ? name : (JAVASCRIPT_TYPES[name] ?? name.replace(/ str$/, ' string'));
    },
    list: (item, isUnion) => (isPython ? `list[${item}]` : isUnion ? `(${item})[]` : `${item}[]`),
    union: (choices) => choices.join('|'),
  });
}

/** These fields, with as many of the records within them spelt out as `maxChars` allows. */
export function fitted<T extends Field>(fields: T[], maxChars: number): T[] {
  const top = fields.map((field) => ({ ...field }));
  const queue: Field[] = [...top];
  let room = maxChars;

  for (const field of queue) {
    if (!field.fields) continue;
    const cost = typeText(field, 'python', 1).length;
    const fits = cost <= room;
    field.fields = fits ? keysFirst(field.fields).map((inner) => ({ ...inner })) : undefined;
    if (fits) room -= cost;
    queue.push(...(field.fields ?? []));
  }
  return top;
}
