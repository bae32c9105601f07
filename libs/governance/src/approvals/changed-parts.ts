import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { leavesOf, mapLeaves, plainName } from '@bx/policy';

export function isSame(a: Json | undefined, b: Json | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/**
 * `value` with null wherever `other` agrees with it. A null that differs becomes a text. Labels
 * stay, since `{ name: "salary", value: 5 }` is masked by its name.
 */
export function partUnlike(
  value: Json | undefined,
  other: Json | undefined,
  isLabel: (text: string) => boolean,
): Json {
  if (value === undefined) return null;
  if (isSame(value, other)) return labelsIn(value, isLabel);
  if (Array.isArray(value)) {
    const items = Array.isArray(other) ? other : [];
    return value.map((item, index) => partUnlike(item, items[index], isLabel));
  }
  if (!isJsonObject(value)) return value ?? 'null';

  const fields = new Map(Object.entries(isJsonObject(other) ? other : {}));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, partUnlike(item, fields.get(key), isLabel)]),
  );
}

/** A label itself, or the labels in a header row. */
function labelsIn(value: Json, isLabel: (text: string) => boolean): Json {
  if (Array.isArray(value)) return value.map((item) => labelsIn(item, isLabel));
  return typeof value === 'string' && isLabel(value) ? value : null;
}

/** Arguments with null wherever they only repeat a field of the record, as a whole PUT does. */
export function argumentsUnlike(args: JsonObject, record: Json): Json {
  const factOf = (leaf: Json, path: string[]): string =>
    `${plainName(path.at(-1) ?? '')} ${scalarText(leaf)}`;
  const facts = new Set(leavesOf(record).map(({ leaf, path }) => factOf(leaf, path)));
  return mapLeaves(args, (leaf, path) => (facts.has(factOf(leaf, path)) ? null : (leaf ?? 'null')));
}
