import { z } from 'zod';

type Schema = z.core.$ZodType;

export interface Key {
  /** Such as `rules[].name` or `groups.NAME.roles`. */
  path: string;
  description?: string;
  fallback?: unknown;
  isRequired: boolean;
  choices: string[];
  /** The kinds that take it, where the others of its union do not. */
  onlyFor?: string[];
}

/** A schema and those that it wraps, from the outside in. Of a pipe, the side that users write. */
function layersOf(schema: Schema): Schema[] {
  if (schema instanceof z.ZodPipe) {
    return [schema, ...layersOf(schema.in instanceof z.ZodTransform ? schema.out : schema.in)];
  }
  const { innerType } = schema._zod.def as { innerType?: Schema };
  return innerType ? [schema, ...layersOf(innerType)] : [schema];
}

function choicesOf(schema: Schema): string[] {
  const inner = layersOf(schema).at(-1);
  if (inner instanceof z.ZodArray) return choicesOf(inner.element);
  if (inner instanceof z.ZodLiteral) return [...inner.values].map(String);
  return inner instanceof z.ZodEnum ? inner.options.map(String) : [];
}

function keyOf(path: string, schema: Schema): Key {
  const layers = layersOf(schema);
  return {
    path,
    description: layers.map((layer) => z.globalRegistry.get(layer)?.description).find(Boolean),
    fallback: layers.find(
      (layer) => layer instanceof z.ZodDefault || layer instanceof z.ZodPrefault,
    )?.def.defaultValue,
    isRequired: !z.safeParse(schema, undefined).success,
    choices: choicesOf(schema),
  };
}

/** Each key of any kind, once. */
function keysOfUnion(union: z.ZodDiscriminatedUnion, path: string, skip: string[]): Key[] {
  const kinds = (union.options as z.ZodObject[]).map((option) => ({
    name: choicesOf(option.shape[union.def.discriminator])[0]!,
    keys: keysOf(option, path, skip),
  }));
  const byPath = Map.groupBy(
    kinds.flatMap(({ name, keys }) => keys.map((key) => ({ name, key }))),
    ({ key }) => key.path,
  );
  return [...byPath].map(([keyPath, uses]) => {
    const parent = byPath.get(keyPath.replace(/(\[]|\.NAME)?\.\w+$/, '')) ?? kinds;
    return {
      ...uses[0]!.key,
      choices: [...new Set(uses.flatMap(({ key }) => key.choices))],
      onlyFor: uses.length < parent.length ? uses.map(({ name }) => name) : uses[0]!.key.onlyFor,
    };
  });
}

/** Every key under a schema, at any depth, apart from those under the paths in `skip`. */
export function keysOf(schema: Schema, path = '', skip: string[] = []): Key[] {
  if (skip.includes(path)) return [];
  const inner = layersOf(schema).at(-1);
  if (inner instanceof z.ZodArray) return keysOf(inner.element, `${path}[]`, skip);
  if (inner instanceof z.ZodRecord) return keysOf(inner.valueType, `${path}.NAME`, skip);
  if (inner instanceof z.ZodDiscriminatedUnion) return keysOfUnion(inner, path, skip);
  if (!(inner instanceof z.ZodObject)) return [];
  return Object.entries<Schema>(inner.shape).flatMap(([name, value]) => {
    const keyPath = path ? `${path}.${name}` : name;
    return [keyOf(keyPath, value), ...keysOf(value, keyPath, skip)];
  });
}
