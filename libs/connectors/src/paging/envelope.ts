import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';

const ROW_KEYS = ['results', 'items', 'data', 'value', 'rows', 'records', 'content', 'list'];
const LISTS_NO_ROWS = /^(_?links|sort|schemas)$/;
/** Objects that hold a whole page, as in `payload.orders`. */
export const WRAPPERS = ['payload', 'data', 'result', 'response', 'd', '_embedded'];

const TOTAL = anyOf(`total total(count|items|results|records|elements|size|rows|entries|hits)
  total(record|result|row|item)count totalsetsize
  odatacount recordsfiltered numfound nbhits hydratotalitems`);
const HAS_MORE = anyOf(`(has)?more(items|records|results?|rows|pages?)? hasnext(page)?
  (is)?truncated  microsoftdynamicscrmmorerecords exceededtransferlimit`);
const IS_LAST = anyOf('(is)?last(page)? endofstream');
const IS_FIRST = anyOf('(is)?first(page)?');
const PREVIOUS = anyOf('(has)?(pre|prev|previous)(page)?(url|link)?');
const COUNT = anyOf('count itemcount');
const PAGE_COUNT = anyOf('totalpages? pagecount numpages pages lastpage');
const NEXT_PAGE = anyOf('next(page|pagenumber|offset|start|pagestart)');
const NEXT_LINK = anyOf('next next(page|records)?(link|url|uri) nextpage odatanextlink hydranext');
const NEXT_CURSOR = anyOf(`next next(page)?(cursor|token) nextmarker continuation(token)?
  (end|after)?cursor lastid`);
const GROUP = anyOf(`meta metadata responsemetadata links paging pagination pageinfo page
  pagecontext pageable additionaldata hydraview`);
const SIZE = anyOf('limit pagesize perpage maxresults itemsperpage');
const OFFSET = anyOf('offset skip start(at|index|position|row)?');
const OTHER = anyOf(`endrow size number(ofelements)?
  page(num|no|number|index) current(page)? navigate.* firstid odata(context|metadata)`);
const PAGING_FIELDS = [
  ...[TOTAL, COUNT, PAGE_COUNT, HAS_MORE, IS_LAST, IS_FIRST, PREVIOUS],
  ...[NEXT_PAGE, NEXT_LINK, NEXT_CURSOR, GROUP, SIZE, OFFSET, OTHER],
];
/** What systems put beside a page's rows that is neither paging nor data. */
const REMARK = anyOf(`code errcode msg errmsg message success ok status error requestid object url
  self href kind expand schemas sort empty took time timestamp done`);
const CONTINUATION =
  /^(?!prev|start|before|no ).*\b(next (page|key|row|id|batch|index|position|(\w+ )?token)|cursor|continu(e|ation)|resum(e|ption)|bookmark|marker|scroll|locator|more|truncated|partial|incomplete|last evaluated)( (key|token|id|from|after|mark|data|available|exists?|results?|rows|records|items|pages?|in collection))*$/;
const REMAINING = anyOf('numremaining remaining(item|row|record|result)(s|count)');
/** Paging fields that a record may have too. */
const EVERYDAY_WORD = anyOf('number current first last more truncated');

/** Matches a plain name against patterns that are separated by spaces. */
export function anyOf(patterns: string): RegExp {
  return new RegExp(`^(${patterns.split(/\s+/).join('|')})$`);
}

export function plainName(name: string): string {
  return name.toLowerCase().replace(/[^a-z]/g, '');
}

/** `nextPage_id` is `next page id`. */
export function wordsOf(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z]+/g, ' ')
    .trim()
    .toLowerCase();
}

/** Among an object's arrays, the one that holds its rows, if that is clear. */
export function chooseRowsKey(arrayKeys: string[]): string | undefined {
  const usual = ROW_KEYS.find((key) => arrayKeys.includes(key));
  const remaining = arrayKeys.filter((key) => !isAside(key));
  const candidates =
    remaining.length > 1 ? remaining.filter((key) => !LISTS_NO_ROWS.test(key)) : remaining;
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

export function isRemark(key: string): boolean {
  return REMARK.test(plainName(key));
}

/** The fields beside the rows, and beside each object around them, as one object. */
export function fieldsAround(body: Json, rowsPath: string[]): JsonObject {
  const levels = rowsPath.map((key, depth) => {
    const level = valueAt(body, rowsPath.slice(0, depth));
    return Object.entries(isJsonObject(level) ? level : {}).filter(
      ([name, value]) => name !== key && !namesFormat(value, name),
    );
  });
  return Object.fromEntries(levels.flat());
}

/** Tells a page of rows from a record that has an array, such as an order with items and a total. */
export function isEnvelope(path: string, keys: string[], rowsKey: string): boolean {
  const others = keys.filter((key) => key !== rowsKey).map(plainName);
  // The total of `/carts/{id}` is a sum of money.
  if (namesOneRecord(path) && others.every((key) => /^(total|count)$/.test(key))) return false;
  const paging = others.filter((key) => isPagingField(key) && !EVERYDAY_WORD.test(key));
  if (paging.length === others.length) return paging.length > 0;
  // A status, a total and some items may well be an order.
  const isSure = paging.some(
    (key) => !/^(total|count|size|start|limit|meta|metadata|links)$/.test(key),
  );
  const isKnown = (key: string): boolean => isPagingField(key) || isRemark(key);
  return isSure && !namesOneRecord(path) && others.every(isKnown);
}

/** `/orders/{id}` may have `items` too, and they are not a page. */
export function namesOneRecord(path: string): boolean {
  return /\}'?\)?\/?$/.test(path);
}

export function isUsualRowsKey(key: string): boolean {
  return ROW_KEYS.includes(key);
}

export function isLinkField(name: string): boolean {
  return NEXT_LINK.test(plainName(name));
}

export function isCursorField(name: string): boolean {
  return NEXT_CURSOR.test(plainName(name)) || GROUP.test(plainName(name));
}

export function findRowsPath(body: Json): string[] | undefined {
  return Array.isArray(body)
    ? []
    : findArray(body, (value, key) => Array.isArray(value) && !namesFormat(value, key));
}

/** The World Bank and others answer `[meta, rows]`, which would pass for a list of two rows. */
export function metaOf(body: Json): JsonObject | undefined {
  const parts = Array.isArray(body) && body.length === 2 ? body : [];
  const meta = parts.find(isJsonObject);
  if (!meta || 'id' in meta || (pageCountOf(meta) ?? totalOf(meta)) === undefined) return undefined;
  const isPage = pageCountOf(meta) !== undefined || Object.keys(meta).every(isPagingField);
  return parts.some(Array.isArray) || (isPage && parts.includes(null)) ? meta : undefined;
}

/** SCIM's `schemas` is the only array of a page that has no rows. */
function namesFormat(value: Json | undefined, key: string): boolean {
  return key === 'schemas' && Array.isArray(value) && /^urn:/.test(scalarText(value[0] ?? ''));
}

/** Where a page of no rows has null in their place. */
export function findNullRows(body: Json): string[] | undefined {
  return findArray(body, (value, key) => value === null && !isPagingField(key) && !isRemark(key));
}

function findArray(
  body: Json,
  isRows: (value: Json | undefined, key: string) => boolean,
): string[] | undefined {
  const rowsKeyOf = (object: Json | undefined): string | undefined =>
    isJsonObject(object)
      ? chooseRowsKey(Object.keys(object).filter((name) => isRows(object[name], name)))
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
  const total = find(fields, TOTAL);
  // Elasticsearch's is `{ value, relation }`.
  return wholeNumber(isJsonObject(total) && total.relation === 'eq' ? total.value : total);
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
  const isLast =
    flagOf(body, IS_LAST) ?? (find(body, /^totalsize$/) ? flagOf(body, /^done$/) : undefined);
  // A result that was not truncated may still be one page of several.
  const more = yesOrNo(find(body, HAS_MORE));
  if (more === false && yesOrNo(find(body, /^truncated$/)) === false) return undefined;
  return more ?? (isLast === undefined ? undefined : !isLast);
}

/** The page says that none comes before it. */
export function isFirstPage(fields: Json): boolean {
  const previous = find(fields, PREVIOUS);
  return flagOf(fields, IS_FIRST) ?? (previous === null || previous === false);
}

/** The name and value of a field that says that the page starts at the first row. */
export function echoedOffsetOf(fields: JsonObject): [string, number] | undefined {
  const [name, value] = leavesOf(fields).find(([key]) => OFFSET.test(plainName(key))) ?? [];
  const first = wholeNumber(value) ?? Infinity;
  return name && first <= 1 ? [name, first] : undefined;
}

export function sizeOf(fields: Json): number | undefined {
  return wholeNumber(find(fields, SIZE));
}

function flagOf(body: Json, name: RegExp): boolean | undefined {
  const flag = find(body, name);
  // `last_page: 1` is a number of pages.
  return wholeNumber(flag) === undefined ? yesOrNo(flag) : undefined;
}

export function yesOrNo(value: Json | undefined): boolean | undefined {
  const [isFlag, yes] = /^(?:(true|y|yes|1)|false|n|no|0)$/i.exec(scalarText(value ?? '')) ?? [];
  return isFlag ? !!yes : undefined;
}

/** Some systems name the cursor after its parameter, as in `paging.next.after`. */
export function nextCursorOf(fields: Json, own: RegExp): Json | undefined {
  const next = find(fields, NEXT_CURSOR);
  if (next === undefined) return find(fields, own);
  return find(next, own) ?? next;
}

/** A field that seems to lead further, under a name that bx does not know. */
export function continuationOf(fields: JsonObject): string | undefined {
  const compound = Object.entries(fields).filter(
    ([key, value]) => /key$/i.test(key) && isJsonObject(value) && Object.keys(value).length > 0,
  );
  return [...leavesOf(fields), ...compound].find(([key, value]) => {
    const words = wordsOf(key);
    if (/^(is )?(complete|eof|end)$/.test(words)) return value === false;
    if (REMAINING.test(plainName(key))) return !!wholeNumber(value);
    // An offset that is a word is a cursor, unless it is a time zone's.
    if (key === 'offset')
      return typeof value === 'string' && /^(?!UTC|GMT)\w{4}/.test(value) && /\D/.test(value);
    return CONTINUATION.test(words) && (yesOrNo(value) ?? !!value) && !Array.isArray(value);
  })?.[0];
}

export function leavesOf(fields: JsonObject): [string, Json][] {
  return Object.entries(fields).flatMap(([key, value]): [string, Json][] =>
    isJsonObject(value) ? leavesOf(value) : [[key, value]],
  );
}

export function nextLinkOf(fields: Json): Json | undefined {
  const links = find(fields, /^links?$/);
  const related = Array.isArray(links)
    ? links.find((link) => isJsonObject(link) && (link.rel ?? link.relation) === 'next')
    : undefined;
  return related ?? find(fields, NEXT_LINK);
}

/** An object's fields, and after them those within groups such as `meta.pagination`. */
export function withGroups(body: Json): [string, Json][] {
  const entries = Object.entries(isJsonObject(body) ? body : {});
  const groups = entries.filter(([key]) => GROUP.test(plainName(key)));
  return [...entries, ...groups.flatMap(([, group]) => withGroups(group))];
}

function find(body: Json, name: RegExp): Json | undefined {
  const found = withGroups(body).filter(([key]) => name.test(plainName(key)));
  // A page may echo the cursor that it was asked for beside the next one.
  return (found.find(([key]) => plainName(key) !== 'cursor') ?? found[0])?.[1];
}
