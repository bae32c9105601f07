import type { OpenApiDocument, Schema } from './document.js';

const MAX_DEPTH = 8;
const MAX_SHOWN_CHOICES = 12;

const PYTHON_TYPES: Record<string, string> = {
  string: 'str',
  integer: 'int',
  number: 'float',
  boolean: 'bool',
  object: 'dict',
  null: 'None',
};

/** A schema with its reference followed, and the properties of its parts gathered. */
export function flatten(document: OpenApiDocument, schema: Schema | undefined, depth = 0): Schema {
  if (typeof schema !== 'object' || depth > MAX_DEPTH) return {};
  const { allOf = [], ...own } = document.resolve(schema);
  const parts = [...allOf.map((part) => flatten(document, part, depth + 1)), own];
  return {
    ...(Object.assign({}, ...parts) as Schema),
    properties: Object.assign({}, ...parts.map((part) => part.properties)) as Schema['properties'],
    required: parts.flatMap(({ required }) => (Array.isArray(required) ? required : [])),
  };
}

export function hasType({ type }: Schema, wanted: string): boolean {
  return [type].flat().includes(wanted);
}

/** The type as a model writing Python should think of it. */
export function typeName(document: OpenApiDocument, raw: Schema | undefined, depth = 0): string {
  const schema = flatten(document, raw);
  if (depth > 2) return 'Any';
  if (schema.enum && schema.enum.length <= MAX_SHOWN_CHOICES) {
    return schema.enum
      .map((choice) => (choice === null ? 'None' : JSON.stringify(choice)))
      .join('|');
  }
  const alternatives = (schema.anyOf ?? schema.oneOf)?.map((one) =>
    typeName(document, one, depth + 1),
  );
  const names =
    alternatives ??
    [schema.type ?? []].flat().map((type) => {
      if (type === 'array') return `list[${typeName(document, schema.items, depth + 1)}]`;
      if (type === 'string' && schema.format?.startsWith('date')) return `${schema.format} str`;
      return PYTHON_TYPES[type] ?? 'Any';
    });
  const isObject = Object.keys(schema.properties ?? {}).length > 0;
  return [...new Set(names)].join('|') || (isObject ? 'dict' : 'Any');
}
