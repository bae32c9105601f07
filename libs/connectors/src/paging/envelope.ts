import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';

const ROW_KEYS = ['results', 'items', 'data', 'value', 'rows', 'records', 'content', 'list'];
/** Objects that hold a whole page, as in `payload.orders`. */
export const WRAPPERS = ['payload', 'data', 'result', 'response', 'd', '_embedded'];

const TOTAL = /^(total|totalcount|totalitems|totalresults|totalrecords|totalelements|odatacount)$/;
const HAS_MORE = /^(hasmore|hasnext|hasnextpage)$/;
const COUNT = /^(count|itemcount)$/;
const PAGE_COUNT = /^(totalpages|pagecount|numpages|pages|lastpage)$/;
const NEXT_PAGE = /^(nextpage|nextpagenumber|nextoffset|nextstart)$/;
const NEXT_LINK = /^(next|nextpage|nextlink|nexturl|nextpageurl|odatanextlink)$/;
const NEXT_CURSOR =
  /^(next|nextcursor|nexttoken|nextpagetoken|continuationtoken|endcursor|cursor)$/;
const GROUP = /^(meta|metadata|responsemetadata|links|paging|pagination|pageinfo|page)$/;
const OTHER =
  /^(offset|start|limit|size|pagesize|perpage|pagenum|pageno|currentpage|(prev|previous)(page)?|odatacontext)$/;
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
  const candidates = arrayKeys.filter((key) => !isAside(key));
  return usual ?? (candidates.length === 1 ? candidates[0] : undefined);
}

/** A remark on the response, not data. Beside a wrapper, so is a code that says how it went. */
export function isAside(key: string, beside = ''): boolean {
  const name = plainName(key);
  if (/^(warnings|errors)$/.test(name)) return true;
  return WRAPPERS.includes(beside) && /^(code|msg|message|success|ok|requestid)$/.test(name);
}

export function isPagingField(key: string): boolean {
  return PAGING_FIELDS.some((known) => known.test(plainName(key)));
}

/** The fields beside the rows, and beside each object around them, as one object. */
export function fieldsAround(body: Json, rowsPath: string[]): JsonObject {
  const levels = rowsPath.map((key, depth) => {
    const level = valueAt(body, rowsPath.slice(0, depth));
    return Object.entries(isJsonObject(level) ? level : {}).filter(([name]) => name !== key);
  });
  return Object.fromEntries(levels.flat());
}

/** Tells a page of rows from a record that has an array, such as an order with items and a total. */
export function isEnvelope(path: string, keys: string[], rowsKey: string): boolean {
  const others = keys.filter((key) => key !== rowsKey).map(plainName);
  // The total of `/carts/{id}` is a sum of money.
  if (namesOneRecord(path) && others.every((key) => /^(total|count)$/.test(key))) return false;
  return others.length > 0 && others.every(isPagingField);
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
  const rowsKeyOf = (object: Json | undefined): string | undefined =>
    isJsonObject(object)
      ? chooseRowsKey(Object.keys(object).filter((name) => Array.isArray(object[name])))
      : undefined;

  for (const outer of [[], ...WRAPPERS.map((key) => [key])]) {
    const key = rowsKeyOf(valueAt(body, outer));
    if (key !== undefined) return [...outer, key];
  }
  return undefined;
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

export function totalOf(fields: Json): number | undefined {
  return wholeNumber(find(fields, TOTAL));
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

export function nextCursorOf(fields: Json): Json | undefined {
  return find(fields, NEXT_CURSOR);
}

export function nextLinkOf(fields: Json): Json | undefined {
  return find(fields, NEXT_LINK);
}

function find(body: Json, name: RegExp): Json | undefined {
  if (!isJsonObject(body)) return undefined;
  const entries = Object.entries(body);
  const grouped = entries.flatMap(([key, value]) =>
    GROUP.test(plainName(key)) && isJsonObject(value) ? Object.entries(value) : [],
  );
  const found = [...entries, ...grouped].filter(([key]) => name.test(plainName(key)));
  // A page may echo the cursor that it was asked for beside the next one.
  return (found.find(([key]) => plainName(key) !== 'cursor') ?? found[0])?.[1];
}
