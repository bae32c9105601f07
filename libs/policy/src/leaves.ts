import { isJsonObject, type Json } from '@bx/contract';

/** A copy with each scalar replaced. `path` has the keys above it, without array positions. */
export function mapLeaves(
  value: Json,
  replace: (leaf: Json, path: string[]) => Json,
  path: string[] = [],
): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace, path));
  if (!isJsonObject(value)) return replace(value, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapLeaves(item, replace, [...path, key])]),
  );
}

export function leavesOf(value: Json): { leaf: Json; path: string[] }[] {
  const leaves: { leaf: Json; path: string[] }[] = [];
  mapLeaves(value, (leaf, path) => leaves.push({ leaf, path }));
  return leaves;
}
