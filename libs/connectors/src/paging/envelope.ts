import { isJsonObject, type Json, scalarText } from '@bx/json';

const ROW_KEYS = ['results', 'items', 'data', 'value', 'rows', 'records', 'content'];
const TOTAL = /^(total|totalcount|totalitems|totalresults|totalrecords|totalelements|odatacount)$/;
const HAS_MORE = /^(hasmore|hasnext|hasnextpage)$/;
const COUNT = /^count$/;
const PAGE_COUNT = /^(totalpages|pagecount|numpages|pages|lastpage)$/;
const NEXT_PAGE = /^(nextpage|nextpagenumber|nextoffset|nextstart)$/;
const NEXT_LINK = /^(next|nextpage|nextlink|nexturl|nextpageurl|odatanextlink)$/;
const NEXT_CURSOR = /^(next|nextcursor|nexttoken|nextpagetoken|endcursor|cursor)$/;
const GROUP = /^(meta|metadata|links|paging|pagination|pageinfo|page)$/;
const OTHER =
  /^(offset|start|limit|size|pagesize|perpage|currentpage|(prev|previous)(page)?|odatacontext)$/;
const PAGING_FIELDS = [
  TOTAL,
  COUNT,
  PAGE_COUNT,
  HAS_MORE,
  NEXT_PAGE,
  NEXT_LINK,
  NEXT_CURSOR,
  GROUP,
  OTHER,
];

export function plainName(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, '');
}

/** Among an object's arrays, the one that holds its rows, if that is clear. */
export function chooseRowsKey(arrayKeys: string[]): string | undefined {
  const usual = ROW_KEYS.find((key) => arrayKeys.includes(key));
  return usual ?? (arrayKeys.length === 1 ? arrayKeys[0] : undefined);
}

/** Tells a page of rows from a record that has an array, such as an order with items and a total. */
export function isEnvelope(path: string, keys: string[], rowsKey: string): boolean {
  const others = keys.filter((key) => key !== rowsKey).map(plainName);
  // The total of `/carts/{id}` is a sum of money.
  if (namesOneRecord(path) && others.every((key) => /^(total|count)$/.test(key))) return false;
  return others.length > 0 && others.every((key) => PAGING_FIELDS.some((known) => known.test(key)));
}

/** `/orders/{id}` may have `items` too, and they are not a page. */
export function namesOneRecord(path: string): boolean {
  return /\}'?\)?\/?$/.test(path);
}

export function isUsualRowsKey(key: string): boolean {
  return ROW_KEYS.includes(key);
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
  return wholeNumber(find(body, TOTAL, configured) ?? find(body, TOTAL));
}

/** In some systems this is the whole list's, and in others one page's. */
export function countOf(body: Json): number | undefined {
  return wholeNumber(find(body, COUNT));
}

export function pageCountOf(body: Json): number | undefined {
  return wholeNumber(find(body, PAGE_COUNT));
}

export function wholeNumber(value: Json | undefined): number | undefined {
  const text = value === undefined ? '' : scalarText(value);
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

/** Whether the page's field for the next one is filled in; undefined if it has no such field. */
export function namesNextPage(body: Json): boolean | undefined {
  const fields = [find(body, NEXT_PAGE), find(body, NEXT_LINK)];
  return fields.every((field) => field === undefined) ? undefined : fields.some(Boolean);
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
