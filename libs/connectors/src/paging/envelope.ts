import { isJsonObject, type Json, scalarText } from '@bx/json';

const ROW_KEYS = ['results', 'items', 'data', 'value', 'rows', 'records', 'content'];
const TOTAL = /^(total|totalcount|totalitems|totalresults|totalrecords|totalelements|odatacount)$/;
const HAS_MORE = /^(hasmore|hasnext|hasnextpage)$/;
const NEXT_LINK = /^(next|nextlink|nexturl|nextpageurl|odatanextlink)$/;
const NEXT_CURSOR = /^(next|nextcursor|nexttoken|nextpagetoken|endcursor|cursor)$/;
const GROUP = /^(meta|metadata|links|paging|pagination|pageinfo|page)$/;
const OTHER = /^(count|offset|limit|size|pagesize|perpage|previous|prev|totalpages|odatacontext)$/;

export function plainName(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, '');
}

/** Among an object's arrays, the one that holds its rows, if that is clear. */
export function chooseRowsKey(arrayKeys: string[]): string | undefined {
  const usual = ROW_KEYS.find((key) => arrayKeys.includes(key));
  return usual ?? (arrayKeys.length === 1 ? arrayKeys[0] : undefined);
}

/** Tells a page of rows from a record that has an array, such as an order with items and a total. */
export function isEnvelope(keys: string[], rowsKey: string): boolean {
  const patterns = [TOTAL, HAS_MORE, NEXT_LINK, NEXT_CURSOR, GROUP, OTHER];
  const others = keys.filter((key) => key !== rowsKey).map(plainName);
  return others.length > 0 && others.every((key) => patterns.some((known) => known.test(key)));
}

export function isCursorField(name: string): boolean {
  return NEXT_CURSOR.test(plainName(name)) || GROUP.test(plainName(name));
}

export function findRowsPath(body: Json): string[] | undefined {
  if (Array.isArray(body)) return [];
  if (!isJsonObject(body)) return undefined;
  const key = chooseRowsKey(Object.keys(body).filter((name) => Array.isArray(body[name])));
  return key === undefined ? undefined : [key];
}

/** A key may itself hold a dot, as in `@odata.nextLink`. */
export function splitPath(body: Json, dotted: string): string[] {
  return isJsonObject(body) && Object.hasOwn(body, dotted) ? [dotted] : dotted.split('.');
}

export function valueAt(body: Json, path: string[]): Json | undefined {
  return path.reduce<Json | undefined>(
    (value, key) => (isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    body,
  );
}

export function totalOf(body: Json, configured?: string): number | undefined {
  const total = find(body, TOTAL, configured);
  const text = total === undefined ? '' : scalarText(total);
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

export function hasMore(body: Json): boolean | undefined {
  const flag = find(body, HAS_MORE);
  return typeof flag === 'boolean' ? flag : undefined;
}

/** Undefined if the page has no such field, and null if it has one that is empty. */
export function nextCursorOf(body: Json, configured?: string): string | null | undefined {
  const cursor = find(body, NEXT_CURSOR, configured);
  if (cursor === undefined) return undefined;
  return cursor === null || cursor === '' ? null : scalarText(cursor);
}

export function nextLinkOf(
  body: Json,
  linkHeader: string,
  configured?: string,
): string | undefined {
  const field = find(body, NEXT_LINK, configured);
  const link = isJsonObject(field) ? field.href : field;
  if (typeof link === 'string' && (configured ? link : /[/?]/.test(link))) return link;
  return /<([^>]*)>[^,<]*;\s*rel="?next\b/i.exec(linkHeader)?.[1];
}

function find(body: Json, name: RegExp, configured?: string): Json | undefined {
  if (configured) return valueAt(body, splitPath(body, configured));
  if (!isJsonObject(body)) return undefined;
  const entries = Object.entries(body);
  const grouped = entries.flatMap(([key, value]) =>
    GROUP.test(plainName(key)) && isJsonObject(value) ? Object.entries(value) : [],
  );
  const found = [...entries, ...grouped].filter(([key]) => name.test(plainName(key)));
  // A page may echo the cursor that it was asked for beside the next one.
  return (found.find(([key]) => plainName(key) !== 'cursor') ?? found[0])?.[1];
}
