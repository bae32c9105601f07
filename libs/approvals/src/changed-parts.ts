import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/json';
import { leavesOf, mapLeaves, plainName } from '@bx/policy';

export function isSame(a: Json | undefined, b: Json | undefined): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** `value` with null wherever `other` agrees with it. A null that differs becomes a text. */
export function partUnlike(value: Json | undefined, other: Json | undefined): Json {
  if (value === undefined || isSame(value, other)) return null;
  if (Array.isArray(value)) {
    const items = Array.isArray(other) ? other : [];
    return value.map((item, index) => partUnlike(item, items[index]));
  }
  if (!isJsonObject(value)) return value ?? 'null';

  const fields = new Map(Object.entries(isJsonObject(other) ? other : {}));
  // `{ name: "salary", value: 5 }` is masked by its name, so that stays.
  const isLabel = (key: string): boolean => /^(name|key|field)$/i.test(key) && 'value' in value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      isLabel(key) ? item : partUnlike(item, fields.get(key)),
    ]),
  );
}

/** Arguments with null wherever they only repeat a field of the record, as a whole PUT does. */
export function argumentsUnlike(args: JsonObject, record: Json): Json {
  const factOf = (leaf: Json, path: string[]): string =>
    `${plainName(path.at(-1) ?? '')} ${scalarText(leaf)}`;
  const facts = new Set(leavesOf(record).map(({ leaf, path }) => factOf(leaf, path)));
  return mapLeaves(args, (leaf, path) => (facts.has(factOf(leaf, path)) ? null : (leaf ?? 'null')));
}
